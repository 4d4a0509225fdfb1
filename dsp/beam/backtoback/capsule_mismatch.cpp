#include "beam/backtoback/capsule_mismatch.h"

#include <algorithm>

namespace dualmic::backtoback {
namespace {

constexpr double seconds_between_checks = 0.064;
constexpr double long_memory_seconds = 20;
constexpr double short_memory_seconds = 0.4;
// The band is as high as speech allows, for a clear phase difference, yet well below where that wraps.
constexpr double highest_hz = 6000;
constexpr double highest_phase = 1.5;
constexpr int band_ratio = 3;
// Bins under this share of the frame's power may hold only the window's leakage from other frequencies.
constexpr float leakage = 1e-5F;
constexpr float least_filled = 0.25F;
constexpr float side_width = 0.4F;  // in cos(angle)
// How far sound from near the axis may move the estimate from what sound from the side has shown.
constexpr float axis_limit_db = 4;
constexpr float largest_db = 15;
constexpr float evidence_of_jump = 0.3F;  // more than sound along the axis ever gives
constexpr float evidence_at_start = 0.05F;

}  // namespace

CapsuleMismatch::CapsuleMismatch(const Framing& framing, float expected_db)
    : framing_(framing),
      hops_between_checks_(static_cast<int>(std::lround(seconds_between_checks / framing.hop_seconds()))),
      whitening_(framing.bins()),
      expected_db_(expected_db),
      lately_{expected_db},
      from_the_side_{expected_db},
      from_anywhere_{expected_db} {}

void CapsuleMismatch::configure(const Profile& profile, const DesignSettings& settings) {
  const double phase_per_bin = phase_across(settings.spacing, framing_.bin_hz());
  const double last_bin =
      std::min({highest_hz / framing_.bin_hz(), highest_phase / phase_per_bin, 0.9 * framing_.bins()});
  first_bin_ = static_cast<int>(std::ceil(last_bin / band_ratio));
  band_bins_ = std::max(static_cast<int>(last_bin) - first_bin_, 1);

  constexpr int points = 8;
  float cosine = 0;
  float level_db = expected_db_;
  for (int i = 0; i < points; ++i) {
    const double bin = first_bin_ + band_bins_ * (i + 0.5) / points;
    const Covariance talker = sectors(profile, settings, bin * framing_.bin_hz()).front.spread;
    cosine += std::atan2(talker.cross.im, talker.cross.re) / static_cast<float>(phase_per_bin * bin * points);
    level_db += level_difference(talker.first, talker.second) / points;
  }
  // A profile may show that the capsules are further apart than the settings say.
  phase_per_bin_ = static_cast<float>(phase_per_bin) * max(cosine, 1);
  axis_db_ = clamp(level_db / clamp(cosine, side_width, 1), 0, largest_db);
}

void CapsuleMismatch::observe(const Spectrum& front, const Spectrum& rear) {
  if (--hops_to_wait_ > 0) {
    return;
  }
  hops_to_wait_ = hops_between_checks_;
  const int first = first_bin_;
  const int end = first + band_bins_;
  // Whitening by the sum of unmatched channels would draw their ratio towards 1.
  const auto power = [&, rear_weight = static_cast<float>(power_from_db(-db()))](int k) {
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
  const float measured = axis_db_ * cosine - level_difference(sound.first, sound.second);
  lately_.add(measured, weight, short_memory_seconds);
  // A finger over a capsule, or a turn of a gain knob, must not have to outweigh the long memory.
  if (lately_.evidence > evidence_of_jump && std::abs(lately_.db - db()) > axis_limit_db) {
    from_the_side_ = from_anywhere_ = lately_;
    return;
  }
  from_the_side_.add(measured, weight * square(sideways), long_memory_seconds);
  const float anchor = from_the_side_.db;
  from_anywhere_.add(clamp(measured, anchor - axis_limit_db, anchor + axis_limit_db), weight,
                     long_memory_seconds);
}

void CapsuleMismatch::Mean::add(float value_db, float weight, double memory_seconds) {
  evidence = (1 - smoothing(seconds_between_checks, memory_seconds)) * evidence + weight;
  db = clamp(mix(db, value_db, weight / (evidence + evidence_at_start)), -largest_db, largest_db);
}

}  // namespace dualmic::backtoback
