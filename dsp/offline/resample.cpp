#include "offline/resample.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace dualmic::offline {
namespace {

// Kaiser's design for 60 dB down, over a transition of a tenth of the cutoff. STOI depends on the filter in
// its third decimal, and other implementations use this one.
constexpr double rejection_db = 60;
constexpr double kaiser_beta = 0.1102 * (rejection_db - 8.7);
constexpr double zero_crossings = 20 * (rejection_db - 8) / 28.714;  // on each side
constexpr std::size_t phases = 128;

double windowed_sinc(double t) {
  static const double peak = std::cyl_bessel_i(0, kaiser_beta);
  const double share = t / zero_crossings;
  if (std::abs(share) >= 1) {
    return 0;
  }
  const double x = std::numbers::pi * t;
  return std::cyl_bessel_i(0, kaiser_beta * std::sqrt(1 - share * share)) / peak *
         (t == 0 ? 1 : std::sin(x) / x);
}

}  // namespace

Mono resample(std::span<const float> signal, double ratio) {
  if (ratio == 1) {
    return {signal.begin(), signal.end()};
  }
  const double cutoff = std::min(ratio, 1.0);
  const auto reach = static_cast<std::size_t>(zero_crossings / cutoff) + 1;
  const std::size_t width = 2 * reach + 1;
  std::vector<float> table((phases + 1) * width);
  for (std::size_t phase = 0; phase <= phases; ++phase) {
    const double centre = static_cast<double>(reach) + static_cast<double>(phase) / phases;
    for (std::size_t i = 0; i < width; ++i) {
      table[phase * width + i] =
          static_cast<float>(cutoff * windowed_sinc(cutoff * (static_cast<double>(i) - centre)));
    }
  }

  Mono padded(signal.size() + width);
  std::ranges::copy(signal, padded.data() + reach);
  Mono result(static_cast<std::size_t>(std::ceil(static_cast<double>(signal.size()) * ratio - 1e-6)));
  for (std::size_t m = 0; m < result.size(); ++m) {
    const double position = static_cast<double>(m * phases) / ratio;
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

}  // namespace dualmic::offline
