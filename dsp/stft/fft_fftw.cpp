#include "stft/fft.h"

#include <fftw3.h>

#include <mutex>

namespace dualmic {
namespace {

constexpr std::size_t planner_bytes = 1 << 20;

fftwf_complex* as_complex(const Bins& values) {
  return reinterpret_cast<fftwf_complex*>(const_cast<float*>(values.data()));
}

// FFTW_MEASURE would stall a live source, and make the output depend on timing.
constexpr unsigned planner_flags = FFTW_ESTIMATE;

void prepare_to_plan() {
  static std::once_flag once;
  // The planner aborts if memory runs out, so that is made to happen here, where it throws.
  ::operator delete(::operator new(planner_bytes));
  std::call_once(once, fftwf_make_planner_thread_safe);
}

}  // namespace

struct Fft::Plan {
  fftwf_plan handle;
};

Fft::Fft(int size) : plan_(std::make_unique<Plan>()) {
  const Bins input(2 * size);
  const Bins output(2 * size);
  prepare_to_plan();
  plan_->handle = fftwf_plan_dft_1d(size, as_complex(input), as_complex(output), FFTW_FORWARD, planner_flags);
}

Fft::~Fft() { fftwf_destroy_plan(plan_->handle); }

void Fft::transform(const Bins& input, Bins& output) const {
  fftwf_execute_dft(plan_->handle, as_complex(input), as_complex(output));
}

struct InverseRealFft::Plan {
  fftwf_plan handle;
};

InverseRealFft::InverseRealFft(int size) : plan_(std::make_unique<Plan>()) {
  const Bins spectrum(size + 2);
  Bins signal(size);
  prepare_to_plan();
  plan_->handle = fftwf_plan_dft_c2r_1d(size, as_complex(spectrum), signal.data(), planner_flags);
}

InverseRealFft::~InverseRealFft() { fftwf_destroy_plan(plan_->handle); }

void InverseRealFft::transform(Bins& spectrum, Bins& signal) {
  fftwf_execute_dft_c2r(plan_->handle, as_complex(spectrum), signal.data());
}

}  // namespace dualmic
