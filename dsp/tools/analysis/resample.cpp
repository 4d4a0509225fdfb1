#include "tools/analysis/resample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace dualmic::offline {
namespace {

// Kaiser's design for 60 dB down, over a transition of a tenth of the cutoff. Where a band is nearly empty,
// STOI depends on the filter in its third decimal, and other implementations use exactly this one.
constexpr double rejection_db = 60;
constexpr double kaiser_beta = 0.1102 * (rejection_db - 8.7);
constexpr double least_zero_crossings = 20 * (rejection_db - 8) / 28.714;  // on each side
constexpr std::size_t most_phases = 512;  // a ratio that needs more is interpolated between them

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

Resampler::Resampler(int from_rate, int to_rate)
    : up_(to_rate / std::gcd(from_rate, to_rate)), down_(from_rate / std::gcd(from_rate, to_rate)) {
  if (up_ == down_) {
    return;
  }
  const auto period = static_cast<double>(std::max(up_, down_));
  const double cutoff = static_cast<double>(up_) / period;
  const double zero_crossings = std::ceil(least_zero_crossings * period) / period;
  const auto reach = static_cast<std::size_t>(zero_crossings / cutoff) + 1;
  phases_ = std::min(up_, most_phases);
  width_ = 2 * reach + 1;
  waiting_.resize(reach);
  table_.resize((phases_ + 1) * width_);
  for (std::size_t phase = 0; phase <= phases_; ++phase) {
    const double centre =
        static_cast<double>(reach) + static_cast<double>(phase) / static_cast<double>(phases_);
    for (std::size_t i = 0; i < width_; ++i) {
      table_[phase * width_ + i] = static_cast<float>(
          cutoff * windowed_sinc(cutoff * (static_cast<double>(i) - centre), zero_crossings));
    }
  }
}

void Resampler::add(std::span<const float> signal, Mono& output) {
  if (up_ == down_) {
    output.insert(output.end(), signal.begin(), signal.end());
    return;
  }
  waiting_.insert(waiting_.end(), signal.begin(), signal.end());
  taken_ += signal.size();
  produce(SIZE_MAX, output);
}

void Resampler::finish(Mono& output) {
  waiting_.resize(waiting_.size() + width_);
  produce((taken_ * up_ + down_ - 1) / down_, output);
}

// Until `end` samples have been made in all, or the input runs out.
void Resampler::produce(std::size_t end, Mono& output) {
  const double step = static_cast<double>(phases_ * down_) / static_cast<double>(up_);
  const std::size_t width = width_;
  std::size_t first = 0;
  for (; made_ < end; ++made_) {
    const double position = static_cast<double>(made_) * step;
    const auto whole = static_cast<std::size_t>(position);
    first = whole / phases_ - dropped_;
    if (first + width > waiting_.size()) {
      break;
    }
    const auto share = static_cast<float>(position - static_cast<double>(whole));
    const float* samples = &waiting_[first];
    const float* taps = &table_[whole % phases_ * width];
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < width; ++i) {
      sum += samples[i] * (taps[i] + share * (taps[i + width] - taps[i]));
    }
    output.push_back(sum);
  }
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(first));
  dropped_ += first;
}

Mono resample(std::span<const float> signal, int from_rate, int to_rate) {
  Resampler resampler(from_rate, to_rate);
  Mono result;
  resampler.add(signal, result);
  resampler.finish(result);
  return result;
}

Mono with_clock_drift(std::span<const float> signal, double drift) {
  constexpr int ticks = 1'000'000'000;
  return resample(signal, ticks, static_cast<int>(std::lround(ticks * (1 + drift))));
}

}  // namespace dualmic::offline
