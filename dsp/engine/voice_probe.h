#pragma once

#include "mask/neural/presence_features.h"

namespace dualmic {

// How much voice one channel holds, heard alone. The fault monitor asks this of both while one is suspect,
// since thumps, hum and hiss can fool any simpler measure. It runs the network's first half.
class VoiceProbe {
public:
  explicit VoiceProbe(const Framing& framing)
      : silence_(framing.speech_bins()), features_(framing), network_(framing) {}

  // The voice's share of the frame's loudness.
  float listen(const Spectrum& channel) {
    features_.compute(channel, silence_, /*pair=*/false, {.voices = mvdr::Voices::all}, nullptr);
    const float* voice = network_.presence(features_.signal(), features_.aim(), features_.frame())[0];
    return features_.levels().share_of(voice);
  }

private:
  Spectrum silence_;
  neural::PresenceFeatures features_;
  neural::Network network_;
};

}  // namespace dualmic
