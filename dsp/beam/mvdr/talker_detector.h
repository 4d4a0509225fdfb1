#pragma once

#include "beam/beam.h"
#include "beam/presence.h"
#include "core/noise_floor.h"

namespace dualmic::mvdr {

// The guarded detector: the presence stage when the network is not running. A bin holds a voice if it stands
// above the noise floor, and the talker's if the blocked channel also holds no more than the talker's leak.
class TalkerDetector {
public:
  explicit TalkerDetector(const Framing& framing);

  void limit_to(int bins) { bins_ = bins; }
  // Uses the RTF and the leak of the last frame's beam. With `keep_all`, every voice is the talker.
  const Presence& detect(const Spectrum& y1, const Spectrum& y2, const Beam& beam, bool keep_all);

private:
  int bins_;
  float rate_;
  NoiseFloor floor_;
  Bins reference_power_, blocked_power_;
  Presence presence_;
};

}  // namespace dualmic::mvdr
