// Two like capsules, back to back. It is free of branches, so that a change of settings is quick to follow.
#pragma once

#include <array>

#include "beam/backtoback/beam_design.h"

namespace dualmic::backtoback {

// A sector whose responses are free of reverberation and mismatch, so that its leak must allow for both.
constexpr Sector anechoic_sector(Covariance ahead, Covariance spread, Covariance diffuse) {
  // The variance of a gain error that is spread evenly over 3 dB either way.
  constexpr float mismatch_variance = 0.04F;
  // For a talker at arm's length in a living room: reverberant over direct power at an omni microphone.
  constexpr float reverberation = 0.5F;
  const auto normalised = [](Covariance c) { return (1 / (c.first + tiny_power)) * c; };
  const Complex rtf = conj(normalised(ahead).cross);
  const Covariance heard = normalised(mix(normalised(spread), diffuse, reverberation / (1 + reverberation)));
  return {rtf, normalised(spread), blocked_power(heard, rtf) + mismatch_variance * norm(rtf)};
}

class CapsuleModel {
public:
  explicit CapsuleModel(const DesignSettings& settings)
      : phase_per_hz_(static_cast<float>(phase_across(settings.spacing, 1))),
        treble_dipole_(static_cast<float>(1 - settings.pattern)),
        corner_hz_(static_cast<float>(settings.pattern_corner)) {
    for (int i = 0; i < sector_points; ++i) {
      cosines_[i] =
          static_cast<float>(std::cos(radians(settings.beam_width / 2 * (i + 0.5) / sector_points)));
    }
  }

  // Eq. 4, for a far source whose angle from the front has this cosine.
  Sides<Complex> responses(float hz, float cosine) const {
    const float dipole = dipole_share(hz);
    const Complex lead = fast_phasor(phase_per_hz_ * hz * cosine / 2);
    return {(1 - dipole + dipole * cosine) * lead, (1 - dipole - dipole * cosine) * conj(lead)};
  }

  Sector sector(float hz) const {
    const auto source = [this, hz](float cosine) {
      const Sides<Complex> heard = responses(hz, cosine);
      return outer_product(heard.front, heard.rear);
    };
    const auto mean = [](Covariance a, Covariance b) { return mix(a, b, 0.5F); };
    return anechoic_sector(
        source(1),
        mean(mean(source(cosines_[0]), source(cosines_[1])), mean(source(cosines_[2]), source(cosines_[3]))),
        diffuse_field(hz));
  }

private:
  static constexpr int sector_points = 4;

  // The 1 - a of the pattern a + (1 - a) cos(angle). In a small body, a capsule loses directivity in the
  // bass.
  float dipole_share(float hz) const {
    constexpr float lost_in_bass = 0.6F;
    return treble_dipole_ *
           (1 - lost_in_bass * square(corner_hz_) / (square(corner_hz_) + square(hz) + tiny_power));
  }

  // The capsules in a spherically diffuse field of unit power.
  Covariance diffuse_field(float hz) const {
    const float dipole = dipole_share(hz);
    const float x = phase_per_hz_ * hz;
    const float mean = fast_sinc(x);  // of exp(j x cos)
    // That of cos^2 exp(j x cos), whose closed form cancels for small x.
    const float series = 1.0F / 3 - square(x) * (0.1F - square(x) / 168);
    const float closed = mean + 2 * (fast_phasor(x).re - mean) / (square(x) + tiny_power);
    const float power = square(1 - dipole) + square(dipole) / 3;
    return {power,
            power,
            {square(1 - dipole) * mean - square(dipole) * mix(series, closed, ramp(x, 0.39F, 0.4F)), 0}};
  }

  float phase_per_hz_, treble_dipole_, corner_hz_;
  std::array<float, sector_points> cosines_{};
};

}  // namespace dualmic::backtoback
