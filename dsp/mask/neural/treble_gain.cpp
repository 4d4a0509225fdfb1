#include "mask/neural/treble_gain.h"

#include <numeric>

namespace dualmic::neural {
namespace {

constexpr int highest_bands = 4;  // 5.9 to 8 kHz
constexpr int group_size = 8;
constexpr float noise_margin = 2;

float mean_of(const float* values, int count) {
  return std::accumulate(values, values + count, 0.0F) / static_cast<float>(count);
}

}  // namespace

TrebleGain::TrebleGain(const Framing& framing)
    : noise_rate_(smoothing(framing.hop_seconds(), 0.25)),
      release_rate_(smoothing(framing.hop_seconds(), 0.03)) {
  const int end = padded(framing.bins());
  for (int first = padded(framing.speech_bins()); first < end; first += bands_.back().count) {
    bands_.push_back({first, std::min(padded(first / 4), end - first)});
  }
}

void TrebleGain::extend(const float* gain, const Spectrum& y1, float floor, Filter& filter) {
  if (bands_.empty()) {
    return;
  }
  float clearest = 0;
  for (int first = 0; first < band_count; first += group_size) {
    clearest = max(clearest, mean_of(gain + first, group_size));
  }
  speaking_ = max(ramp(clearest, 0.15F, 0.65F), (1 - release_rate_) * speaking_);
  const float below = mean_of(gain + band_count - highest_bands, highest_bands);

  for (Band& band : bands_) {
    const int first = band.first;
    const float power = sum_over_bins(band.count, [&y1, first](int k) { return norm(y1[first + k]); });
    band.noise =
        band.noise == 0
            ? power
            : mix(band.noise, power, power < band.noise ? noise_rate_ : noise_rate_ * square(1 - speaking_));
    const float clear = max(1 - noise_margin * band.noise / (power + tiny_power), 0);
    band.kept = max(clear, (1 - release_rate_) * band.kept);
    // Noise that only this band holds must not ride on the gain of the bands below.
    const float kept = max(max(below * mix(band.kept, 1, square(below)), speaking_ * band.kept), floor);
    for_each_bin(band.count, [&filter, first, kept](int k) {
      filter.first.set(first + k, {kept, 0});
      filter.second.set(first + k, {});
    });
  }
}

}  // namespace dualmic::neural
