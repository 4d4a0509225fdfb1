#pragma once

#include "core/covariance.h"
#include "core/framing.h"

namespace dualmic::mvdr {

// Noise tracking by multichannel speech presence probability: Souden, Chen, Benesty and Affes, "An Integrated
// Solution for Online Multichannel Noise Tracking and Reduction".
class McSpp {
public:
  explicit McSpp(const Framing& framing);

  void set_time_constants(double input_seconds, double noise_seconds);
  void track(const Spectrum& y1, const Spectrum& y2);

  const CovarianceBins& input() const { return input_; }
  const CovarianceBins& noise() const { return noise_; }
  const Bins& presence() const { return presence_; }
  const Bins& beta() const { return beta_; }  // eq. 20 of the eKF paper

private:
  void estimate_presence(const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise);

  int bins_;
  int first_frames_;
  int frames_ = 0;
  double hop_seconds_;
  float presence_rate_;
  float input_rate_ = 0;  // 1 - alpha_y
  float noise_rate_ = 0;  // 1 - alpha_v
  CovarianceBins input_, noise_, provisional_;
  Bins psi_;  // offset by a vector, for smoothing across bins
  Bins long_psi_, beta_, presence_, smoothed_presence_;
};

}  // namespace dualmic::mvdr
