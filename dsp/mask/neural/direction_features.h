#pragma once

#include "mask/neural/features.h"

namespace dualmic::neural {

// Where the frame's sound comes from, and how direct it is, found from all the bands together. No band alone
// can tell a talker who leans aside from somebody else a little further round.
class DirectionFeatures {
public:
  explicit DirectionFeatures(const Framing& framing);

  // For each band: the two parts of the normalised cross-spectrum, less the aim's phase if there is an aim,
  // and weighted by how far the band stands above its noise; then that weight.
  using Evidence = BandRows<3>;
  FrameFeatures compute(const Evidence& evidence, const Prior* aim);
  // For a new aim, from which the delays are counted.
  void forget() { best_strength_ = 0; }

private:
  // Each way, in steps of 25 microseconds.
  static constexpr int lags = 32;
  static constexpr int first_band = 16;  // lower ones say little about direction

  struct Steering {
    explicit Steering(const Framing& framing);

    Matrix<band_count - first_band, lags> cosines, sines;
  };

  std::shared_ptr<const Steering> steering_;
  float rate_, fall_;
  Evidence recent_{};
  // The most direct sound of late, which is the nearest talker's.
  float best_strength_ = 0;
  float best_delay_ = 0;
};

}  // namespace dualmic::neural
