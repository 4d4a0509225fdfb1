#pragma once

#include "mask/neural/features.h"

namespace dualmic::neural {

struct Selection {
  BandRows<1> talker{};  // the mask of the voices to keep
  BandRows<1> voice{};   // and of all voices
  float trust = 0;       // from 0 to 1: how surely somebody has spoken from where the aim says
  float waited = 0;      // from 0 to 1: how long others have spoken while nobody had
};

// Decides whom to keep, from the first half's two masks. Its one policy is that an aim which matches nobody
// gives way to whoever does speak. The second half is trained behind it, and keeps a near voice sooner still.
class VoiceSelector {
public:
  explicit VoiceSelector(const Framing& framing) : hop_seconds_(static_cast<float>(framing.hop_seconds())) {}

  const Selection& select(const BandRows<half_outputs>& masks, const BandLevels& levels,
                          const Request& request);
  // For a new aim.
  void forget() { matched_seconds_ = unmatched_seconds_ = 0; }

private:
  void count_speech(const float* voice, const float* chosen, const BandLevels& levels);

  float hop_seconds_;
  float matched_seconds_ = 0;  // of speech; pauses do not count
  float unmatched_seconds_ = 0;
  Selection selection_;
};

}  // namespace dualmic::neural
