// Run-time dispatch: a kernel is written once, as a lambda, and compiled for each instruction set.
#pragma once

#include <type_traits>

namespace dualmic {

// Floats in the widest vector. Arrays are padded to a multiple of this, so that no loop has a scalar tail.
inline constexpr int max_lanes = 16;

constexpr int padded(int count) { return (count + max_lanes - 1) & -max_lanes; }

enum class InstructionSet { baseline, avx2, avx512 };

// The best that the processor has, or the lower one that the environment variable DUALMIC_SIMD names.
extern const InstructionSet instruction_set;

template <int Count>
using Lanes = std::integral_constant<int, Count>;

// For kernels that must keep their sums in registers.
template <int Width, class Value>
struct VectorOf {
  using Type [[gnu::vector_size(Width * sizeof(Value)), gnu::aligned(sizeof(Value)), gnu::may_alias]] = Value;
};
template <int Width>
using Floats = typename VectorOf<Width, float>::Type;

// Kept out of line, under these names, for the test that disassembles them.
template <class Kernel>
[[gnu::flatten, gnu::noinline]] void kernel_baseline(const Kernel kernel) {
  kernel(Lanes<4>{});
}

#ifdef __x86_64__
template <class Kernel>
[[gnu::flatten, gnu::noinline, gnu::target("avx2,fma")]] void kernel_avx2(const Kernel kernel) {
  kernel(Lanes<8>{});
}

template <class Kernel>
[[gnu::flatten, gnu::noinline, gnu::target("avx512f,avx512dq,avx512vl,avx512bw,avx512vnni,fma")]] void
kernel_avx512(const Kernel kernel) {
  kernel(Lanes<max_lanes>{});
}
#endif

// Calls kernel(Lanes<floats in a vector>{}).
template <class Kernel>
void dispatch(const Kernel& kernel) {
#ifdef __x86_64__
  if (instruction_set == InstructionSet::avx512) {
    return kernel_avx512(kernel);
  }
  if (instruction_set == InstructionSet::avx2) {
    return kernel_avx2(kernel);
  }
#endif
  kernel_baseline(kernel);
}

// Calls body(k) for each k below padded(count), a vector at a time. Iterations must be independent, and the
// body free of branches: load first, then select with `?:`. Take maths from fast_math.h, not from libm.
template <class Body>
void for_each_bin(int count, const Body& body) {
  dispatch([count, body](auto /*lanes*/) {
    const int end = padded(count);
#pragma omp simd
    for (int k = 0; k < end; ++k) {
      body(k);
    }
  });
}

// The sum of term(k) over the same range, under the same rules.
template <class Term>
float sum_over_bins(int count, const Term& term) {
  float total = 0;
  dispatch([count, term, &total](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    const int end = padded(count);
    float partial[width] = {};
    for (int first = 0; first < end; first += width) {
#pragma omp simd
      for (int lane = 0; lane < width; ++lane) {
        partial[lane] += term(first + lane);
      }
    }
    for (const float part : partial) {
      total += part;
    }
  });
  return total;
}

// While one exists, this thread treats denormals as zero; they would slow the kernels tenfold.
class FlushDenormals {
public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

private:
  unsigned long saved_mode_;
};

}  // namespace dualmic
