#include "tools/analysis/fourier.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace dualmic::offline {

struct RealFft::Plan {
  HalfSpectrum forward(const std::vector<double>& signal) {
    HalfSpectrum spectrum(signal.size() / 2 + 1);
    fft.fwd(spectrum.data(), signal.data(), static_cast<Eigen::Index>(signal.size()));
    return spectrum;
  }

  Eigen::FFT<double> fft{{}, Eigen::FFT<double>::HalfSpectrum};
};

RealFft::RealFft(std::size_t samples)
    : plan_(std::make_unique<Plan>()), padded_(std::bit_ceil(std::max<std::size_t>(samples, 16))) {}

RealFft::~RealFft() = default;

HalfSpectrum RealFft::forward(std::span<const float> signal) {
  std::fill(std::ranges::copy(signal, padded_.begin()).out, padded_.end(), 0.0);
  return plan_->forward(padded_);
}

HalfSpectrum RealFft::forward(std::span<const double> signal) {
  std::fill(std::ranges::copy(signal, padded_.begin()).out, padded_.end(), 0.0);
  return plan_->forward(padded_);
}

std::vector<double> RealFft::inverse(const HalfSpectrum& spectrum) {
  std::vector<double> signal(size());
  plan_->fft.inv(signal.data(), spectrum.data(), static_cast<Eigen::Index>(size()));
  return signal;
}

std::vector<double> hann_window(std::size_t size) {
  std::vector<double> window(size);
  const double step = 2 * std::numbers::pi / static_cast<double>(size + 1);
  for (std::size_t i = 0; i < size; ++i) {
    window[i] = 0.5 - 0.5 * std::cos(step * static_cast<double>(i + 1));
  }
  return window;
}

// In blocks, so that time and memory grow only linearly with the signals.
std::vector<double> correlate(std::span<const float> early, std::span<const float> late, std::size_t lags) {
  RealFft fft(std::max<std::size_t>(2 * lags, 4096));
  const std::size_t block = fft.size() - lags;
  HalfSpectrum sum(fft.size() / 2 + 1);
  for (std::size_t start = 0; start < std::min(early.size(), late.size()); start += block) {
    const HalfSpectrum first = fft.forward(early.subspan(start, std::min(block, early.size() - start)));
    const HalfSpectrum second = fft.forward(late.subspan(start, std::min(fft.size(), late.size() - start)));
    for (std::size_t k = 0; k < sum.size(); ++k) {
      sum[k] += std::conj(first[k]) * second[k];
    }
  }
  std::vector<double> correlation = fft.inverse(sum);
  correlation.resize(lags);
  return correlation;
}

}  // namespace dualmic::offline
