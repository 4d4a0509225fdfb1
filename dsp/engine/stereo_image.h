#pragma once

#include "core/covariance.h"
#include "core/framing.h"
#include "stft/filter.h"

namespace dualmic {

// stereo-image: from the filter that gives the voices as one microphone hears them, the one for the other.
// It learns from what the first filter keeps, so it serves every method and post-filter.
class StereoImage {
public:
  explicit StereoImage(const Framing& framing);

  // Both filters take `y1` first. `known` reproduces the voices in `y1`, and `other` those in `y2`.
  void derive(const Spectrum& y1, const Spectrum& y2, const Filter& known, Filter& other);

private:
  int bins_;
  float kept_rate_, removed_rate_;
  CovarianceBins kept_, removed_;
  Bins removed_weight_;
};

}  // namespace dualmic
