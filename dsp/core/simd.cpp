#include "core/simd.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace dualmic {
namespace {

InstructionSet best_available() noexcept {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

InstructionSet highest_allowed() noexcept {
  const char* variable = std::getenv("DUALMIC_SIMD");
  const std::string_view name = variable != nullptr ? variable : "";
  if (name == "baseline") {
    return InstructionSet::baseline;
  }
  return name == "avx2" ? InstructionSet::avx2 : InstructionSet::avx512;
}

InstructionSet chosen() noexcept { return std::min(best_available(), highest_allowed()); }

#if defined(__x86_64__)
constexpr unsigned long flush_bits = 0x8040;  // MXCSR: FTZ and DAZ
unsigned long float_mode() { return _mm_getcsr(); }
void set_float_mode(unsigned long mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr unsigned long flush_bits = 1UL << 24U;  // FPCR: FZ
unsigned long float_mode() {
  unsigned long mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(unsigned long mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr unsigned long flush_bits = 0;
unsigned long float_mode() { return 0; }
void set_float_mode(unsigned long /*mode*/) {}
#endif

}  // namespace

const InstructionSet instruction_set = chosen();

FlushDenormals::FlushDenormals() : saved_mode_(float_mode()) { set_float_mode(saved_mode_ | flush_bits); }

FlushDenormals::~FlushDenormals() { set_float_mode(saved_mode_); }

}  // namespace dualmic
