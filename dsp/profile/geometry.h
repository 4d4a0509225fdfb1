#pragma once

#include "core/fast_math.h"
#include "profile/profile.h"

namespace dualmic {

// Where a talker is, relative to two omnidirectional microphones.
struct Geometry {
  double spacing;  // metres
  double degrees;  // 0 along the axis on the primary's side, 90 broadside
  double metres = 0.6;
  double degrees_deviation = 8;
  double reverberant_share = 0.22;  // of the talker's power at the primary microphone
  double shadow_db = 0;             // what a head or a body takes from the secondary at high frequencies
};

// The RTF of a spherical wave from an uncertain angle, mixed with a diffuse field. It is free of branches, so
// that a moving aim is quick to follow.
class GeometryModel {
public:
  struct Point {
    Complex mean;
    float between, within;  // the variance of each part of the RTF, as in RtfStatistics
  };

  explicit GeometryModel(const Geometry& geometry);

  Point at(float hz) const {
    constexpr float mismatch_variance = 0.008F;    // capsules about 0.8 dB apart
    constexpr float fixed_share_of_reverb = 0.3F;  // early reflections, which stay put during an utterance
    constexpr float shadow_corner_hz = 1500;
    const float level = level_ * fast_exp2(-log2_shadow_ * hz / (hz + shadow_corner_hz));
    const float agreement = fast_exp(-square(deviation_per_hz_ * hz) / 2);
    const float direct = 1 - reverberant_;
    const Complex mean = direct * level * agreement * fast_phasor(phase_per_hz_ * hz) +
                         Complex{reverberant_ * fast_sinc(across_per_hz_ * hz), 0};
    const float from_angle = direct * square(level) * max(1 - square(agreement), 0);
    const float from_room = max(direct * square(level) + reverberant_ - norm(mean) - from_angle, 0);
    return {mean, (from_angle + fixed_share_of_reverb * from_room + mismatch_variance) / 2,
            ((1 - fixed_share_of_reverb) * from_room + mismatch_variance / 4) / 2};
  }

private:
  float level_, log2_shadow_, reverberant_;
  float phase_per_hz_, across_per_hz_, deviation_per_hz_;  // radians
};

RtfStatistics statistics_at(const Geometry& geometry, double hz);

}  // namespace dualmic
