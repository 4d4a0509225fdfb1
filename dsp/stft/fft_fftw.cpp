#include "stft/fft.h"

#include <fftw3.h>

#include <mutex>

namespace dualmic {
namespace {

constexpr std::size_t planner_bytes = 1 << 20;

fftwf_complex* as_complex(const Bins& values) {
  return reinterpret_cast<fftwf_complex*>(const_cast<float*>(values.data()));
}

}  // namespace

struct Fft::Plan {
  fftwf_plan handle;
};

Fft::Fft(int size) {
  static std::once_flag once;
  std::call_once(once, fftwf_make_planner_thread_safe);
  const Bins input(2 * size);
  const Bins output(2 * size);
  // The planner aborts if memory runs out, so that is made to happen here, where it throws.
  ::operator delete(::operator new(planner_bytes));
  // FFTW_MEASURE would stall a live source, and make the output depend on timing.
  plan_ = std::make_unique<Plan>(
      Plan{fftwf_plan_dft_1d(size, as_complex(input), as_complex(output), FFTW_FORWARD, FFTW_ESTIMATE)});
}

Fft::~Fft() { fftwf_destroy_plan(plan_->handle); }

void Fft::transform(const Bins& input, Bins& output) const {
  fftwf_execute_dft(plan_->handle, as_complex(input), as_complex(output));
}

}  // namespace dualmic
