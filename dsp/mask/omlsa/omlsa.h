#pragma once

#include "core/noise_floor.h"
#include "mask/gains.h"

namespace dualmic {

// The optimally modified log-spectral amplitude gain of Cohen and Berdugo, "Speech Enhancement for
// Non-Stationary Noise Environments". Its noise is the larger of a stationary floor and what the blocked
// channel, less the talker's leak, predicts at the beam's output. It works on Framing::speech_bins().
class Omlsa {
public:
  explicit Omlsa(const Framing& framing);

  // `spatial_probability` may be null. With `keep_all`, only the stationary floor counts as noise.
  void estimate(const Spectrum& y1, const Beam& beam, const Bins* spatial_probability, bool keep_all,
                Bins& gain);
  // From 0 to 1: how far speech dominates each bin.
  const Bins& presence() const { return presence_; }

private:
  void estimate_noise(const Spectrum& y1, const Beam& beam, bool keep_all);

  int bins_;
  float fast_rate_, slow_rate_, decision_rate_, settling_rate_;
  float floor_weight_;
  NoiseFloor floor_;
  Bins reference_power_, blocked_power_;
  Bins output_in_noise_, blocked_in_noise_;
  Bins noise_, speech_, posterior_snr_, wiener_;
  Bins prior_snr_;  // offset by a vector, for smoothing across bins
  Bins presence_, certain_;
};

}  // namespace dualmic
