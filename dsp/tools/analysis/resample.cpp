#include "tools/analysis/resample.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace dualmic::offline {
namespace {

// Kaiser's design for 60 dB down, over a transition of a tenth of the cutoff. Where a band is nearly empty,
// STOI depends on the filter in its third decimal, and other implementations use exactly this one.
constexpr double rejection_db = 60;
constexpr double kaiser_beta = 0.1102 * (rejection_db - 8.7);
constexpr double least_zero_crossings = 20 * (rejection_db - 8) / 28.714;  // on each side
constexpr int most_phases = 512;  // a ratio that needs more is interpolated between them

double windowed_sinc(double t, double zero_crossings) {
  static const double peak = std::cyl_bessel_i(0, kaiser_beta);
  const double inside = 1 - t * t / (zero_crossings * zero_crossings);
  if (inside < -1e-9) {
    return 0;
  }
  const double x = std::numbers::pi * t;
  return std::cyl_bessel_i(0, kaiser_beta * std::sqrt(std::abs(inside))) / peak *
         (t == 0 ? 1 : std::sin(x) / x);
}

}  // namespace

Mono resample(std::span<const float> signal, int from_rate, int to_rate) {
  if (from_rate == to_rate) {
    return {signal.begin(), signal.end()};
  }
  const int up = to_rate / std::gcd(from_rate, to_rate);
  const int down = from_rate / std::gcd(from_rate, to_rate);
  const double period = std::max(up, down);
  const double cutoff = up / period;
  const double zero_crossings = std::ceil(least_zero_crossings * period) / period;
  const std::size_t phases = std::min(up, most_phases);
  const auto reach = static_cast<std::size_t>(zero_crossings / cutoff) + 1;
  const std::size_t width = 2 * reach + 1;
  std::vector<float> table((phases + 1) * width);
  for (std::size_t phase = 0; phase <= phases; ++phase) {
    const double centre =
        static_cast<double>(reach) + static_cast<double>(phase) / static_cast<double>(phases);
    for (std::size_t i = 0; i < width; ++i) {
      table[phase * width + i] = static_cast<float>(
          cutoff * windowed_sinc(cutoff * (static_cast<double>(i) - centre), zero_crossings));
    }
  }

  Mono padded(signal.size() + width);
  std::ranges::copy(signal, padded.data() + reach);
  Mono result((signal.size() * up + down - 1) / down);
  const double step = static_cast<double>(phases * down) / up;
  for (std::size_t m = 0; m < result.size(); ++m) {
    const double position = static_cast<double>(m) * step;
    const auto whole = static_cast<std::size_t>(position);
    const auto share = static_cast<float>(position - static_cast<double>(whole));
    const float* samples = &padded[whole / phases];
    const float* taps = &table[whole % phases * width];
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < width; ++i) {
      sum += samples[i] * (taps[i] + share * (taps[i + width] - taps[i]));
    }
    result[m] = sum;
  }
  return result;
}

Stereo resample(const Stereo& sound, int to_rate) {
  Stereo result{to_rate};
  for (const int channel : {0, 1}) {
    const Mono samples = resample(sound.channel(channel), sound.rate, to_rate);
    result.samples.resize(2 * samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      result.at(i, channel) = samples[i];
    }
  }
  return result;
}

Mono with_clock_drift(std::span<const float> signal, double drift) {
  constexpr int ticks = 1'000'000'000;
  return resample(signal, ticks, static_cast<int>(std::lround(ticks * (1 + drift))));
}

}  // namespace dualmic::offline
