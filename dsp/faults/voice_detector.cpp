#include "faults/voice_detector.h"

#include "faults/thresholds.h"

namespace dualmic::faults {
namespace {

constexpr double highest_harmonic_hz = 1600;
constexpr int reach = 3;  // bins on each side that make up the envelope
constexpr float dynamic_range = 1e-6F;
constexpr float usual_ripple_seconds = 1.5F;
constexpr float least_ripple = 1;  // per bin, so that a smooth spectrum does not count as persistent
constexpr float level_share = 0.5F;

}  // namespace

VoiceDetector::VoiceDetector(const Framing& framing)
    : first_bin_(std::max(static_cast<int>(band_edges_hz[0] / framing.bin_hz()), reach)),
      bins_(padded(static_cast<int>(highest_harmonic_hz / framing.bin_hz()) - first_bin_)),
      log_power_(first_bin_ + bins_ + reach),
      ripple_(bins_),
      usual_ripple_(bins_) {
  least_now_.fill(INFINITY);
  least_before_ = least_now_;
}

void VoiceDetector::observe(const Spectrum& spectrum, const BandValues& power) {
  track_floor(power);
  persistence_ = mix(persistence_, measure_persistence(spectrum, power[0] + power[1] + power[2]), look_seconds / thresholds.persistence_seconds);
}

void VoiceDetector::track_floor(const BandValues& power) {
  block_seconds_ += look_seconds;
  const bool new_block = block_seconds_ > thresholds.floor_seconds;
  block_seconds_ = new_block ? 0 : block_seconds_;
  level_db_ = floor_db_ = 0;
  float rise_db = 0;
  for (int band = 0; band < band_count; ++band) {
    smoothed_[band] = mix(smoothed_[band], power[band], smoothed_[band] > 0 ? level_share : 1);
    const float level = fast_db(smoothed_[band]);
    least_before_[band] = new_block ? least_now_[band] : least_before_[band];
    least_now_[band] = new_block ? level : min(least_now_[band], level);
    const float floor = min(least_now_[band], least_before_[band]);
    level_db_ += level / band_count;
    floor_db_ += floor / band_count;
    rise_db = max(rise_db, level - floor);
  }
  voiced_ = ramp(persistence_, thresholds.least_persistence, thresholds.sure_persistence) *
            ramp(rise_db, thresholds.least_rise_db, thresholds.sure_rise_db);
}

// The correlation of this frame's fine structure with the last one's.
float VoiceDetector::measure_persistence(const Spectrum& spectrum, float total_power) {
  for_each_bin(first_bin_ + bins_ + reach, [&, floor = dynamic_range * total_power + tiny_power](int k) { log_power_[k] = fast_log2(norm(spectrum[k]) + floor); });
  const float product = sum_over_bins(bins_, [this, logs = &log_power_[first_bin_]](int k) {
    float envelope = 0;
#pragma GCC unroll 7
    for (int i = -reach; i <= reach; ++i) {
      envelope += logs[k + i] * (1.0F / (2 * reach + 1));
    }
    const float ripple = logs[k] - envelope - usual_ripple_[k];
    const float before = ripple_[k];
    usual_ripple_[k] += ripple * (look_seconds / usual_ripple_seconds);
    ripple_[k] = ripple;
    return ripple * before;
  });
  const float before = ripple_energy_;
  ripple_energy_ = sum_over_bins(bins_, [this](int k) { return square(ripple_[k]); });
  return product / ((before + ripple_energy_) / 2 + least_ripple * static_cast<float>(bins_));
}

}  // namespace dualmic::faults
