#pragma once

#include "beam/beam.h"
#include "core/covariance.h"

namespace dualmic::mvdr {

// The noise covariance (eq. 14), averaged over the bins that some judge of speech calls noise.
class NoiseCovariance {
public:
  explicit NoiseCovariance(int bins) : bins_(bins), matrix_(bins) {}

  // Where `talker` is 0, this frame gets the share `rate`; where it is 1, none.
  void learn(const Spectrum& y1, const Spectrum& y2, const Bins& talker, float rate);

  const CovarianceBins& matrix() const { return matrix_; }
  CovarianceBins& matrix() { return matrix_; }

private:
  int bins_;
  CovarianceBins matrix_;
};

// The network eases off the beam by itself (Gains::beam_share), so it is given a bolder one.
inline constexpr float compensation_with_network = 0.15F;

// Sets the canceller that leaves the least noise, and forms the beam. With `leak_compensation` at 0 this is
// the MVDR beamformer. Above 0 the talker's leak counts as noise in the blocked channel, so the beam eases
// off where it would add more of the talker's reverberation than it removes noise.
void form_mvdr_beam(int bins, const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise,
                    float leak_compensation, Beam& beam);

}  // namespace dualmic::mvdr
