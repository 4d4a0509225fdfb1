#include "backtoback/capsule_mismatch.h"

#include <algorithm>

namespace dualmic::backtoback {
namespace {

constexpr double seconds_between_looks = 0.064;
constexpr double memory_seconds = 20;
// The band is as high as speech allows, for a clear phase difference, yet well below where that wraps.
constexpr double highest_hz = 6000;
constexpr double highest_phase = 1.5;
constexpr int band_ratio = 3;
// Bins under this share of the frame's power may hold only the window's leakage from other frequencies.
constexpr float leakage = 1e-5F;
constexpr float least_filled = 0.25F;
constexpr float side_width = 0.4F;  // in cos(angle)
// The most mismatch that sound along the axis, and from the side, can testify to.
constexpr float axis_limit_db = 4;
constexpr float side_limit_db = 15;
constexpr float evidence_for_none = 0.05F;

}  // namespace

CapsuleMismatch::CapsuleMismatch(const Framing& framing)
    : framing_(framing),
      hops_between_looks_(static_cast<int>(std::lround(seconds_between_looks / framing.hop_seconds()))),
      retention_(1 - smoothing(seconds_between_looks, memory_seconds)),
      whitening_(framing.bins()) {}

void CapsuleMismatch::configure(const DesignSettings& settings) {
  const double phase_per_bin = phase_across(settings.spacing, framing_.bin_hz());
  const double last_bin =
      std::min({highest_hz / framing_.bin_hz(), highest_phase / phase_per_bin, 0.9 * framing_.bins()});
  first_bin_ = static_cast<int>(std::ceil(last_bin / band_ratio));
  band_bins_ = std::max(static_cast<int>(last_bin) - first_bin_, 1);
  phase_per_bin_ = static_cast<float>(phase_per_bin);
  const auto [front, rear] = capsule_responses(settings, last_bin / 2 * framing_.bin_hz(), 0);
  axis_db_ = min(static_cast<float>(db_from_power(norm(front) / (norm(rear) + tiny_power))), side_limit_db);
}

void CapsuleMismatch::observe(const Spectrum& front, const Spectrum& rear) {
  if (--hops_to_wait_ > 0) {
    return;
  }
  hops_to_wait_ = hops_between_looks_;
  const int first = first_bin_;
  const int end = first + band_bins_;
  // Whitening by the sum of unmatched channels would draw their ratio towards 1.
  const auto power = [&, rear_weight = static_cast<float>(power_from_db(-db_))](int k) {
    return norm(front[k]) + rear_weight * norm(rear[k]);
  };
  const float floor = leakage * sum_over_bins(end, power) + tiny_power;
  for_each_bin(end, [&, first, end, floor](int k) {
    const float weight = 1 / (power(k) + floor);
    whitening_[k] = static_cast<unsigned>(k - first) < static_cast<unsigned>(end - first) ? weight : 0;
  });
  const auto band_sum = [&](const auto& term) {
    return sum_over_bins(end, [&](int k) { return whitening_[k] * term(k); });
  };
  const float filled_bins = band_sum(power);
  if (filled_bins < least_filled * static_cast<float>(band_bins_)) {
    return;
  }
  const float centre_bin = band_sum([&](int k) { return static_cast<float>(k) * power(k); }) / filled_bins;
  const Covariance sound{band_sum([&](int k) { return norm(front[k]); }),
                         band_sum([&](int k) { return norm(rear[k]); }),
                         {band_sum([&](int k) { return (front[k] * conj(rear[k])).re; }),
                          band_sum([&](int k) { return (front[k] * conj(rear[k])).im; })}};
  learn(sound, phase_per_bin_ * centre_bin);
}

void CapsuleMismatch::learn(Covariance sound, float full_phase) {
  const float cosine = clamp(std::atan2(sound.cross.im, sound.cross.re) / full_phase, -1, 1);
  const float sideways = 1 / square(1 + square(cosine / side_width));
  // Each capsule's own hiss, and wind, say nothing of its sensitivity.
  const float coherence = norm(sound.cross) / (sound.first * sound.second + tiny_power);
  const float weight = sideways * square(coherence);
  const float limit = mix(axis_limit_db, side_limit_db, sideways);
  const float measured =
      clamp(axis_db_ * cosine - level_difference(sound.first, sound.second), -limit, limit);
  evidence_ = retention_ * evidence_ + weight;
  db_ = mix(db_, measured, weight / (evidence_ + evidence_for_none));
}

}  // namespace dualmic::backtoback
