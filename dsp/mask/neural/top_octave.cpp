#include "mask/neural/top_octave.h"

namespace dualmic::learned {
namespace {

constexpr int highest_bands = 4;  // 5.9 to 8 kHz
constexpr int group_size = 8;
constexpr float noise_margin = 2;

}  // namespace

TopOctave::TopOctave(const Framing& framing, int first_bin)
    : first_bin_(first_bin),
      noise_rate_(smoothing(framing.hop_seconds(), 0.25)),
      release_rate_(smoothing(framing.hop_seconds(), 0.03)) {
  if (first_bin == framing.bins()) {
    return;
  }
  const int end = padded(framing.bins());
  for (int first = first_bin & -max_lanes; first < end; first += bands_.back().count) {
    bands_.push_back({first, std::min(padded(first / 4), end - first)});
  }
}

void TopOctave::extend(const std::array<BandGains, band_count>& bands, const Spectrum& output, Gains& gains) {
  if (bands_.empty()) {
    return;
  }
  const auto mean = [&](float BandGains::*field, int first, int count) {
    float sum = 0;
    for (int band = first; band < first + count; ++band) {
      sum += bands[band].*field;
    }
    return sum / static_cast<float>(count);
  };
  const auto highest = [&](float BandGains::*field) {
    return mean(field, band_count - highest_bands, highest_bands);
  };
  float clearest = 0;
  for (int first = 0; first < band_count; first += group_size) {
    clearest = max(clearest, mean(&BandGains::gain, first, group_size));
  }
  speaking_ = max(clamp(2 * clearest - 0.3F, 0, 1), (1 - release_rate_) * speaking_);
  const BandGains below{highest(&BandGains::talker), highest(&BandGains::beam_share),
                        highest(&BandGains::voice), highest(&BandGains::gain)};

  for (Band& band : bands_) {
    const int first = band.first;
    const float power =
        sum_over_bins(band.count, [&output, first](int k) { return norm(output[first + k]); });
    band.noise =
        mix(band.noise, power, power < band.noise ? noise_rate_ : noise_rate_ * square(1 - speaking_));
    const float clear = max(1 - noise_margin * band.noise / (power + tiny_power), 0);
    band.kept = max(clear, (1 - release_rate_) * band.kept);
    // Noise that only this band holds must not ride on the gain of the bands below.
    const float gain = max(below.gain * mix(band.kept, 1, square(below.gain)), speaking_ * band.kept);
    const int from = std::max(first, first_bin_);
    const int count = first + band.count - from;
    std::fill_n(&gains.gain[from], count, gain);
    std::fill_n(&gains.talker[from], count, min(gain, max(below.talker, speaking_ * clear)));
    std::fill_n(&gains.voice[from], count, max(gain, below.voice * clear));
    std::fill_n(&gains.beam_share[from], count, below.beam_share * (1 - gain));
  }
}

}  // namespace dualmic::learned
