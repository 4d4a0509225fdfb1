// Matrix products in floats or in 16-bit fixed point, tiled so that the sums stay in registers. For use
// inside dispatch(), whose lane count is the Width.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/fast_math.h"
#include "core/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace dualmic::neural {

template <int Rows, int Columns, class Value = float>
struct alignas(64) Matrix {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;

  Value* operator[](std::ptrdiff_t row) { return values + row * Columns; }
  const Value* operator[](std::ptrdiff_t row) const { return values + row * Columns; }

  Value values[Rows * Columns];
};

// Two 16-bit numbers side by side. The product of two of these is the sum of the two products.
using Pair [[gnu::may_alias]] = std::int32_t;

// Element (row, column) is start[row * row_step + column * column_step].
template <class Value>
struct View {
  View transposed() const { return {start, column_step, row_step}; }

  Value* start;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step = 1;
};

template <int Width>
using Pairs = typename VectorOf<Width, std::int32_t>::Type;

// sum += a * b, for one number and a vector at `b`. No compiler finds the 16-bit instructions by itself.
template <int Width>
void add_product(Floats<Width>& sum, const float* a, const float* b) {
  sum += *a * *reinterpret_cast<const Floats<Width>*>(b);
}

template <int Width>
void add_product(Pairs<Width>& sum, const Pair* a, const Pair* b) {
#if defined(__x86_64__)
  sum = reinterpret_cast<Pairs<4>>(_mm_add_epi32(
      reinterpret_cast<__m128i>(sum),
      _mm_madd_epi16(_mm_set1_epi32(*a), _mm_loadu_si128(reinterpret_cast<const __m128i*>(b)))));
#elif defined(__aarch64__)
  const int16x8_t left = vreinterpretq_s16_s32(vdupq_n_s32(*a));
  const int16x8_t right = vreinterpretq_s16_s32(vld1q_s32(b));
  sum = vaddq_s32(
      sum, vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)), vmull_high_s16(left, right)));
#else
  for (int lane = 0; lane < Width; ++lane) {
    sum[lane] +=
        static_cast<std::int16_t>(*a) * static_cast<std::int16_t>(b[lane]) + (*a >> 16) * (b[lane] >> 16);
  }
#endif
}

// Stores two vectors as 16-bit numbers, rounded and saturated.
template <int Width>
void store_saturated(const Floats<Width>& first, const Floats<Width>& second, std::int16_t* target) {
#if defined(__x86_64__)
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target),
                   _mm_packs_epi32(_mm_cvtps_epi32(first), _mm_cvtps_epi32(second)));
#elif defined(__aarch64__)
  vst1q_s16(target, vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(first)), vcvtnq_s32_f32(second)));
#else
  for (int lane = 0; lane < 2 * Width; ++lane) {
    target[lane] = static_cast<std::int16_t>(
        std::lrint(clamp((lane < Width ? first : second)[lane % Width], -32768, 32767)));
  }
#endif
}

#ifdef __x86_64__
template <>
[[gnu::target("avx2")]] inline void store_saturated<8>(const Floats<8>& first, const Floats<8>& second,
                                                       std::int16_t* target) {
  const __m256i packed = _mm256_packs_epi32(_mm256_cvtps_epi32(first), _mm256_cvtps_epi32(second));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(target), _mm256_permute4x64_epi64(packed, 0xd8));
}

template <>
[[gnu::target("avx512f,avx512bw")]] inline void store_saturated<16>(const Floats<16>& first,
                                                                    const Floats<16>& second,
                                                                    std::int16_t* target) {
  const auto packed = _mm512_packs_epi32(_mm512_cvtps_epi32(first), _mm512_cvtps_epi32(second));
  _mm512_storeu_si512(target, __builtin_shufflevector(packed, packed, 0, 2, 4, 6, 1, 3, 5, 7));
}

template <>
[[gnu::target("avx2")]] inline void add_product<8>(Pairs<8>& sum, const Pair* a, const Pair* b) {
  sum = reinterpret_cast<Pairs<8>>(_mm256_add_epi32(
      reinterpret_cast<__m256i>(sum),
      _mm256_madd_epi16(_mm256_set1_epi32(*a), _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b)))));
}

template <>
[[gnu::target("avx512f,avx512vnni")]] inline void add_product<16>(Pairs<16>& sum, const Pair* a,
                                                                  const Pair* b) {
  // With the intrinsic, GCC 12 copies each sum to another register and back.
  Pairs<16> total = sum;
  const Pairs<16> left = *a + Pairs<16>{};
  const Pairs<16> right = *reinterpret_cast<const Pairs<16>*>(b);
  asm("vpdpwssd %2, %1, %0" : "+v"(total) : "v"(left), "v"(right));
  sum = total;
}
#endif

enum class Store { replace, add };

constexpr int largest_divisor(int number, int limit) {
  while (number % limit != 0) {
    --limit;
  }
  return limit;
}

// result = a b, or result += a b, where a is Rows by `depth` and b is `depth` by Columns. The rows of b and
// of the result are contiguous.
template <int Width, int Rows, int Columns, Store Mode = Store::replace, class Value>
void multiply(View<const Value> a, View<const Value> b, int depth, View<Value> result) {
  using Vector = typename VectorOf<Width, Value>::Type;
  constexpr int registers = Width == max_lanes ? 24 : 12;  // that the sums may take
  constexpr int vectors = largest_divisor(Columns / Width, Rows == 1 ? registers : registers / 6);
  constexpr int rows = largest_divisor(Rows, registers / vectors);
  for (int row = 0; row < Rows; row += rows) {
    for (int column = 0; column < Columns; column += vectors * Width) {
      const auto target = [&](int i) {
        return reinterpret_cast<Vector*>(result.start + (row + i / vectors) * result.row_step + column) +
               i % vectors;
      };
      Vector sums[rows * vectors];
#pragma GCC unroll 24
      for (int i = 0; i < rows * vectors; ++i) {
        sums[i] = Mode == Store::add ? *target(i) : Vector{};
      }
#pragma GCC unroll 1
      for (int k = 0; k < depth; ++k) {
#pragma GCC unroll 24
        for (int i = 0; i < rows * vectors; ++i) {
          add_product<Width>(sums[i], a.start + (row + i / vectors) * a.row_step + k * a.column_step,
                             b.start + k * b.row_step + column + i % vectors * Width);
        }
      }
#pragma GCC unroll 24
      for (int i = 0; i < rows * vectors; ++i) {
        *target(i) = sums[i];
      }
    }
  }
}

// Writes two vectors that take their lanes from `first` and `second` in turn.
template <int Width, std::size_t... Lane>
void interleave(const Floats<Width>& first, const Floats<Width>& second, Floats<Width>* result,
                std::index_sequence<Lane...> /*lanes*/) {
  result[0] = __builtin_shufflevector(first, second, (Lane / 2 + Lane % 2 * Width)...);
  result[1] = __builtin_shufflevector(first, second, (Width / 2 + Lane / 2 + Lane % 2 * Width)...);
}

// Writes the transpose of a Rows by Columns matrix. The rows of both are contiguous.
template <int Width, int Rows, int Columns>
void transpose(View<const float> input, View<float> output) {
  for (int row = 0; row < Rows; row += Width) {
    for (int column = 0; column < Columns; column += Width) {
      Floats<Width> square[Width];
#pragma GCC unroll 16
      for (int i = 0; i < Width; ++i) {
        square[i] =
            *reinterpret_cast<const Floats<Width>*>(input.start + (row + i) * input.row_step + column);
      }
#pragma GCC unroll 4
      for (int round = 1; round < Width; round *= 2) {
        Floats<Width> next[Width];
#pragma GCC unroll 16
        for (std::ptrdiff_t i = 0; i < Width / 2; ++i) {
          interleave<Width>(square[i], square[i + Width / 2], &next[2 * i],
                            std::make_index_sequence<Width>());
        }
#pragma GCC unroll 16
        for (int i = 0; i < Width; ++i) {
          square[i] = next[i];
        }
      }
#pragma GCC unroll 16
      for (int i = 0; i < Width; ++i) {
        *reinterpret_cast<Floats<Width>*>(output.start + (column + i) * output.row_step + row) = square[i];
      }
    }
  }
}

// Calls body(row, column) for each; the rules are those of for_each_bin.
template <int Rows, int Columns, class Body>
void for_each_element(const Body& body) {
  for (int row = 0; row < Rows; ++row) {
#pragma omp simd
    for (int column = 0; column < Columns; ++column) {
      body(row, column);
    }
  }
}

template <int Width, int Count>
void to_fixed_point(const float* input, float scale, std::int16_t* fixed) {
  static_assert(Count % (2 * Width) == 0);
  for (int i = 0; i < Count; i += 2 * Width) {
    const auto* floats = reinterpret_cast<const Floats<Width>*>(input + i);
    store_saturated<Width>(floats[0] * scale, floats[1] * scale, fixed + i);
  }
}

}  // namespace dualmic::neural
