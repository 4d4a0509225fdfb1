#include "profile/geometry.h"

#include <algorithm>

#include "core/fast_math.h"

namespace dualmic {
namespace {

constexpr double mismatch_variance = 0.008;    // capsules about 0.8 dB apart
constexpr double fixed_share_of_reverb = 0.3;  // early reflections, which stay put during an utterance
constexpr double shadow_corner_hz = 1500;
constexpr double directivity_lost_in_bass = 0.6;

}  // namespace

RtfStatistics statistics_at(const Geometry& geometry, double hz) {
  const double wavenumber = 2 * std::numbers::pi * hz / speed_of_sound;
  const std::complex<double> talker = std::polar(geometry.metres, radians(geometry.degrees));
  const double to_primary = std::abs(talker - geometry.spacing / 2);
  const double to_secondary = std::abs(talker + geometry.spacing / 2);
  const double shadow = amplitude_from_db(-geometry.shadow_db * hz / (hz + shadow_corner_hz));
  const double level = shadow * std::clamp(to_primary / to_secondary, 0.1, 10.0);

  const double deviation = radians(geometry.degrees_deviation);
  const double across = wavenumber * geometry.spacing;
  const double phase_deviation = across * deviation * std::hypot(talker.imag() / geometry.metres, deviation);
  const double agreement = std::exp(-phase_deviation * phase_deviation / 2);
  const double diffuse_coherence = across > 0 ? std::sin(across) / across : 1;

  const double reverberant = geometry.reverberant_share;
  const double direct = 1 - reverberant;
  const std::complex<double> mean =
      std::polar(direct * level * agreement, wavenumber * (to_primary - to_secondary)) +
      reverberant * diffuse_coherence;
  const double from_angle = direct * level * level * (1 - agreement * agreement);
  const double from_room = std::max(direct * level * level + reverberant - std::norm(mean) - from_angle, 0.0);
  const double between = (from_angle + fixed_share_of_reverb * from_room + mismatch_variance) / 2;
  const double within = ((1 - fixed_share_of_reverb) * from_room + mismatch_variance / 4) / 2;
  return {hz, mean, {between, 0, between}, {within, 0, within}};
}

double dipole_share(double pattern, double corner_hz, double hz) {
  const double bass = corner_hz > 0 ? corner_hz * corner_hz / (corner_hz * corner_hz + hz * hz) : 0;
  return (1 - pattern) * (1 - directivity_lost_in_bass * bass);
}

}  // namespace dualmic
