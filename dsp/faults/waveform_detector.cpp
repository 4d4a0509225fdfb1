#include "faults/waveform_detector.h"

#include <utility>

namespace dualmic::faults {

void WaveformDetector::observe(const Frame& frame) {
  const InputLevels& levels = frame.levels;
  const float peak = levels.peak[channel_];
  const bool was_flat = flat_now_;
  flat_now_ = levels.range[channel_] <= thresholds.flat_variation * peak;
  if (flat_now_) {
    dropping_out_ = was_flat ? dropping_out_ : since_flat_seconds_ < thresholds.dropout_hold_seconds;
    hold_seconds_ = dropping_out_ ? thresholds.dropout_hold_seconds : thresholds.flat_hold_seconds;
    since_flat_seconds_ = 0;
  } else {
    hold_seconds_ = max(hold_seconds_ - hop_seconds_, 0);
    since_flat_seconds_ += hop_seconds_;
  }

  const float offset = levels.offset[channel_];
  offset_ = mix(offset_, offset, hop_seconds_ / thresholds.offset_seconds);
  range_ = mix(range_, levels.range[channel_], hop_seconds_ / thresholds.offset_seconds);
  float share = 0;
  // Clipping comes back to one level, so a fainter hop need not be searched.
  const bool repeated =
      std::abs(peak - std::exchange(last_peak_, peak)) < thresholds.clipped_tolerance * peak;
  ceiling_ = repeated ? peak : max(ceiling_ * (1 - hop_seconds_ / thresholds.ceiling_seconds), peak);
  if (!flat_now_ && peak == ceiling_ && peak > thresholds.least_clipped_peak + std::abs(offset)) {
    // The hop has had its offset removed, and is followed by zeros up to a whole vector.
    const auto count = static_cast<int>(frame.newest_hop.size());
    const float at_peak =
        sum_over_bins(count, [samples = frame.newest_hop.data(), channel = channel_, offset, peak,
                              tolerance = thresholds.clipped_tolerance * peak](int i) {
          const float counted = (i & 1) == channel ? 1 : 0;
          return std::abs(std::abs(samples[i] + offset) - peak) < tolerance ? counted : 0;
        });
    share = 2 * (at_peak - 1) / static_cast<float>(count);
  }
  clipped_share_ = mix(clipped_share_, share > thresholds.least_clipped_share ? share : 0,
                       hop_seconds_ / thresholds.clipping_seconds);
}

}  // namespace dualmic::faults
