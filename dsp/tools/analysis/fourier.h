// Transforms of real signals in double precision, which least squares on speech needs. The elements' Fft is
// single precision, and FFTW's double-precision library would make the LGPL build GPL.
#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace dualmic::offline {

// From 0 Hz to half the sample rate.
using HalfSpectrum = std::vector<std::complex<double>>;

class RealFft {
public:
  // Its size is the smallest power of two that holds this many samples.
  explicit RealFft(std::size_t samples);
  ~RealFft();
  RealFft(const RealFft&) = delete;
  RealFft& operator=(const RealFft&) = delete;

  std::size_t size() const { return padded_.size(); }

  // Unnormalised. A signal shorter than size() is padded with zeros.
  HalfSpectrum forward(std::span<const float> signal);
  HalfSpectrum forward(std::span<const double> signal);
  std::vector<double> inverse(const HalfSpectrum& spectrum);

private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
  std::vector<double> padded_;
};

// A Hann window without its two zeros.
std::vector<double> hann_window(std::size_t size);

// Element `lag` is the sum over n of early[n] late[n + lag].
std::vector<double> correlate(std::span<const float> early, std::span<const float> late, std::size_t lags);

}  // namespace dualmic::offline
