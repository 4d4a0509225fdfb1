#pragma once

#include "core/covariance.h"
#include "core/framing.h"

namespace dualmic::mvdr {

// Noise tracking by multichannel speech presence probability: Souden, Chen, Benesty and Affes, "An Integrated
// Solution for Online Multichannel Noise Tracking and Reduction".
class McSpp {
public:
  explicit McSpp(const Framing& framing);

  // `input` already includes this frame. `rate` is 1 - alpha_v.
  void track(const Spectrum& y1, const Spectrum& y2, const CovarianceBins& input, float rate,
             CovarianceBins& noise);

  const Bins& presence() const { return presence_; }
  const Bins& beta() const { return beta_; }  // eq. 20 of the eKF paper

private:
  void estimate_presence(const Spectrum& y1, const Spectrum& y2, const CovarianceBins& input,
                         const CovarianceBins& noise);

  int bins_;
  int first_frames_;
  int frames_ = 0;
  float presence_rate_;
  CovarianceBins provisional_;
  Bins psi_;  // offset by a vector, for smoothing across bins
  Bins long_psi_, beta_, presence_, smoothed_presence_;
};

}  // namespace dualmic::mvdr
