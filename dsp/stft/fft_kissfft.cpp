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

}  // namespace dualmic
