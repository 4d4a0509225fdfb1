#pragma once

#include "core/noise_floor.h"
#include "mask/evidence.h"

namespace dualmic {

// The optimally modified log-spectral amplitude gain of Cohen and Berdugo, "Speech Enhancement for
// Non-Stationary Noise Environments". Its noise is the larger of a stationary floor and what the blocked
// channel, less the talker's leak, predicts at the beam's output.
class Omlsa {
public:
  explicit Omlsa(const Framing& framing);

  void estimate(const Evidence& evidence, Gains& gains);

private:
  void estimate_noise(const Evidence& evidence, const Bins& talker);

  int bins_;
  float fast_rate_, slow_rate_, decision_rate_, settling_rate_;
  float floor_weight_;
  NoiseFloor floor_;
  Bins reference_power_, blocked_power_;
  Bins output_in_noise_, blocked_in_noise_;
  Bins noise_, speech_, posterior_snr_;
  Bins prior_snr_;  // offset by a vector, for smoothing across bins
  Bins certain_;
};

}  // namespace dualmic
