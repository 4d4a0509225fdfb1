#pragma once

#include "beam/beam.h"
#include "core/noise_floor.h"

namespace dualmic::mvdr {

// The guarded tracker's judge when the network is not running. A bin is the talker's if it stands above the
// noise floor and the blocked channel holds no more than the talker's leak.
class TalkerDetector {
public:
  explicit TalkerDetector(const Framing& framing);

  // Uses the beam's RTF and leak.
  void judge(const Spectrum& y1, const Spectrum& y2, const Beam& beam);

  // As in Gains.
  const Bins& talker() const { return talker_; }
  const Bins& voice() const { return voice_; }

private:
  int bins_;
  float rate_;
  NoiseFloor floor_;
  Bins reference_power_, blocked_power_, talker_, voice_;
};

}  // namespace dualmic::mvdr
