#include "mask/neural/direction_features.h"

namespace dualmic::neural {
namespace {

constexpr float lag_seconds = 25e-6F;
constexpr float delay_unit = 200e-6F;   // across 7 cm
constexpr float least_weight = 3;       // in bands; fewer can line up by chance
constexpr float widest_spacing = 0.3F;  // metres; beyond it, the lags do not reach the edge of the aim
// As a difference of cosines: between a lean of 35 degrees and a neighbour at 50.
constexpr float edge_of_aim = 0.67F;

}  // namespace

DirectionFeatures::Steering::Steering(const Framing& /*framing*/) {
  for (int b = first_band; b < band_count; ++b) {
    for (int lag = 0; lag < lags; ++lag) {
      const double phase = 2 * std::numbers::pi * band_centre_hz(b) * (lag + 0.5) * lag_seconds;
      cosines[b - first_band][lag] = static_cast<float>(std::cos(phase));
      sines[b - first_band][lag] = static_cast<float>(std::sin(phase));
    }
  }
}

DirectionFeatures::DirectionFeatures(const Framing& framing)
    : steering_(shared_table<Steering>(framing)),
      rate_(smoothing(framing.hop_seconds(), 0.1)),
      fall_(smoothing(framing.hop_seconds(), 15)) {}

FrameFeatures DirectionFeatures::compute(const Evidence& evidence, const Prior* aim) {
  constexpr int bands = band_count - first_band;
  for_each_bin(3 * band_count, [&, rate = rate_](int i) {
    recent_.values[i] = mix(recent_.values[i], evidence.values[i], rate);
  });
  Matrix<2, lags> parts;
  dispatch([this, &parts](auto lanes) {
    for (const int part : {0, 1}) {
      multiply<decltype(lanes)::value, 1, lags, Store::replace, float>(
          {recent_[part] + first_band, 0}, {(part == 0 ? steering_->cosines : steering_->sines).values, lags},
          bands, {parts[part], 0});
    }
  });
  std::array<float, 2 * lags> correlation;
  for (int lag = 0; lag < lags; ++lag) {
    correlation[lags + lag] = parts[0][lag] + parts[1][lag];
    correlation[lags - 1 - lag] = parts[0][lag] - parts[1][lag];
  }
  const auto* peak = std::max_element(correlation.begin() + 1, correlation.end() - 1);
  const float delay = lag_seconds * (static_cast<float>(peak - correlation.begin() - lags) + 0.5F +
                                     parabola_peak(peak[-1], peak[0], peak[1]));
  const float weight =
      sum_over_bins(bands, [weights = recent_[2] + first_band](int b) { return weights[b]; });
  const float strength = *peak / (weight + least_weight);
  best_strength_ *= 1 - fall_;
  if (strength > best_strength_) {
    best_strength_ = strength;
    best_delay_ = delay;
  }

  const auto bounded = [](float seconds) { return min(std::abs(seconds) / delay_unit, 2.5F); };
  const bool knows_spacing = aim != nullptr && aim->spacing > 0 && aim->spacing < widest_spacing;
  const float off_aim =
      knows_spacing ? std::abs(delay) * static_cast<float>(speed_of_sound) / aim->spacing : 0;
  return {knows_spacing ? clamp(8 * (edge_of_aim - off_aim), -1.5F, 1.5F) : 0,
          aim != nullptr ? bounded(delay) : 0,
          bounded(delay - best_delay_),
          2 * strength,
          4 * (best_strength_ - strength),
          2 * weight / bands};
}

}  // namespace dualmic::neural
