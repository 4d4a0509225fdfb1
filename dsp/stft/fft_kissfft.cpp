#include <kissfft.hh>

#include "stft/fft.h"

namespace dualmic {

// KissFFT's C++ header, because its C library allocates in every transform whose size has a factor of 7.
struct Fft::Plan : kissfft<float> {
  using kissfft::kissfft;
};

Fft::Fft(int size) : plan_(std::make_unique<Plan>(size, /*inverse=*/false)) {
  // The first transform allocates the scratch space.
  Bins output(2 * size);
  transform(Bins(2 * size), output);
}

Fft::~Fft() = default;

void Fft::transform(const Bins& input, Bins& output) const {
  plan_->transform(reinterpret_cast<const Plan::cpx_t*>(input.data()),
                   reinterpret_cast<Plan::cpx_t*>(output.data()));
}

// That header has no real inverse, so the whole spectrum goes through the complex transform, reversed.
struct InverseRealFft::Plan {
  explicit Plan(int count) : size(count), fft(count), input(2 * count), output(2 * count) {}

  std::ptrdiff_t size;
  Fft fft;
  Bins input, output;
};

InverseRealFft::InverseRealFft(int size) : plan_(std::make_unique<Plan>(size)) {}

InverseRealFft::~InverseRealFft() = default;

void InverseRealFft::transform(Bins& spectrum, Bins& signal) {
  auto& [size, fft, input, output] = *plan_;
  for (std::ptrdiff_t k = 0; k < size; ++k) {
    const std::ptrdiff_t bin = std::min(k, size - k);
    input[2 * k] = spectrum[2 * bin];
    input[2 * k + 1] = bin == k ? -spectrum[2 * bin + 1] : spectrum[2 * bin + 1];
  }
  fft.transform(input, output);
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    signal[i] = output[2 * i];
  }
}

}  // namespace dualmic
