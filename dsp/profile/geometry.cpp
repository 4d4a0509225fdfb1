#include "profile/geometry.h"

#include <algorithm>

namespace dualmic {

GeometryModel::GeometryModel(const Geometry& geometry)
    : log2_shadow_(static_cast<float>(std::log2(amplitude_from_db(geometry.shadow_db)))),
      reverberant_(static_cast<float>(geometry.reverberant_share)) {
  constexpr double wavenumber_per_hz = 2 * std::numbers::pi / speed_of_sound;
  const std::complex<double> talker = std::polar(geometry.metres, radians(geometry.degrees));
  const double to_primary = std::abs(talker - geometry.spacing / 2);
  const double to_secondary = std::abs(talker + geometry.spacing / 2);
  const double deviation = radians(geometry.degrees_deviation);
  level_ = static_cast<float>(std::clamp(to_primary / to_secondary, 0.1, 10.0));
  phase_per_hz_ = static_cast<float>(wavenumber_per_hz * (to_primary - to_secondary));
  across_per_hz_ = static_cast<float>(wavenumber_per_hz * geometry.spacing);
  deviation_per_hz_ =
      across_per_hz_ * static_cast<float>(deviation * std::hypot(talker.imag() / geometry.metres, deviation));
}

RtfStatistics statistics_at(const Geometry& geometry, double hz) {
  const auto [mean, between, within] = GeometryModel(geometry).at(static_cast<float>(hz));
  return {hz, {mean.re, mean.im}, {between, 0, between}, {within, 0, within}};
}

}  // namespace dualmic
