// The algebra of eqs. 2 and 3 at one frequency. It is free of branches, so that it vectorises over bins.
#pragma once

#include "beam/backtoback/sides.h"
#include "core/covariance.h"

namespace dualmic::backtoback {

// Sound from one side of the device. Y1 is the microphone that faces that side.
struct Sector {
  Complex rtf;        // straight ahead
  Covariance spread;  // over the beam's width, with unit power in Y1
  float leak;
};

// One beam, in the terms of beam/beam.h. Y1 is the microphone that faces the beam's way.
struct BeamDesign {
  Complex response(Complex facing, Complex opposite) const {
    return facing - canceller * (opposite - rtf * facing);
  }

  Complex rtf;
  Complex canceller;
  float leak;
};

constexpr Covariance mirrored(Covariance c) { return {c.second, c.first, conj(c.cross)}; }

// The same sound, with Y2 amplified.
constexpr Sector with_opposite_gain(const Sector& sector, float gain) {
  return {gain * sector.rtf,
          {sector.spread.first, square(gain) * sector.spread.second, gain * sector.spread.cross},
          square(gain) * sector.leak};
}

// White-noise gain is 1 / n + n |canceller - quietest|^2, with n = 1 + |rtf|^2, so a disc of cancellers is
// allowed. `limit` is a power ratio of at least 1.
inline Complex limit_noise_gain(Complex canceller, Complex rtf, float limit) {
  const float least = 1 / (1 + norm(rtf));
  const Complex quietest = -least * conj(rtf);
  const float allowed = (limit - least) * least;
  return mix(quietest, canceller, min(std::sqrt(allowed / (norm(canceller - quietest) + tiny_power)), 1));
}

// With r the highest ratio of kept to rejected power, r R_rejected - R_kept is singular, and the beam that
// passes none of it is the top generalised eigenvector.
inline BeamDesign design_beam(const Sector& kept, const Sector& rejected, float noise_gain_limit) {
  constexpr float loading = 0.003F;  // the epsilon of R_rejected + epsilon I
  const Covariance wanted = kept.spread;
  const Covariance behind = mirrored(rejected.spread);
  const Covariance unwanted{behind.first + loading, behind.second + loading, behind.cross};
  const float half_sum = adjugate_product(unwanted, wanted) / 2;
  const float root = std::sqrt(max(square(half_sum) - determinant(wanted) * determinant(unwanted), 0));
  const Covariance singular = (half_sum + root) / determinant(unwanted) * unwanted - wanted;
  const Complex canceller =
      (1 / (blocked_power(singular, kept.rtf) + 1e-6F)) * (singular.cross - singular.first * conj(kept.rtf));
  return {kept.rtf, limit_noise_gain(canceller, kept.rtf, noise_gain_limit), kept.leak};
}

inline Sides<BeamDesign> design_pair(const Sides<Sector>& sectors, float noise_gain_limit) {
  return {design_beam(sectors.front, sectors.rear, noise_gain_limit),
          design_beam(sectors.rear, sectors.front, noise_gain_limit)};
}

}  // namespace dualmic::backtoback
