// Dense layers in fixed point, for use inside dispatch().
#pragma once

#include <cstdint>

#include "mask/neural/matrix.h"

namespace dualmic::neural {

// Weights that all bands share: 16 bits, up to 8. Inputs reach 32.
template <int In, int Out>
struct BandLayer {
  using Weight = std::int16_t;
  static constexpr int rows = In;
  static constexpr int columns = Out;
  static constexpr float weight_scale = 4096;
  static constexpr float input_scale = 1024;

  static constexpr float value_of(std::int32_t sum) {
    return static_cast<float>(sum) * (1 / (input_scale * weight_scale));
  }

  void set(int in, int out, Weight weight) { weights[in / 2][2 * out + in % 2] = weight; }

  // For Rows bands, whose inputs are Step floats apart.
  template <int Width, int Rows, int Step>
  Matrix<Rows, Out, std::int32_t> apply(const float* input) const {
    Matrix<Rows, Step, std::int16_t> fixed;
    to_fixed_point<Width, Rows * Step>(input, input_scale, fixed.values);
    Matrix<Rows, Out, std::int32_t> sums;
    multiply<Width, Rows, Out, Store::replace, std::int32_t>(
        {reinterpret_cast<const std::int32_t*>(fixed.values), Step / 2},
        {reinterpret_cast<const std::int32_t*>(weights.values), Out}, In / 2, {sums.values, Out});
    return sums;
  }

  Matrix<In / 2, 2 * Out, Weight> weights;  // each two inputs side by side
};

// Weights that are used once a frame, and so wait on the cache: 8 bits, up to 1. Inputs reach 64.
template <int In, int Out>
struct FrameLayer {
  using Weight = std::int8_t;
  static constexpr int rows = In;
  static constexpr int columns = Out;
  static constexpr float weight_scale = 128;
  static constexpr float input_scale = 512;

  // Each weight is multiplied as the high byte of 16 bits.
  static constexpr float value_of(std::int32_t sum) {
    return static_cast<float>(sum) * (1 / (input_scale * weight_scale * 256));
  }

  void set(int in, int out, Weight weight) {
    std::uint16_t& both = weights[in / 4][2 * out + in % 2];
    both |= static_cast<std::uint8_t>(weight) << (in % 4 < 2 ? 8 : 0);
  }

  template <int Width>
  Matrix<1, Out, std::int32_t> apply(const float* input) const {
    using Halves = typename VectorOf<2 * Width, std::uint16_t>::Type;
    constexpr int vectors = largest_divisor(Out / Width, Width == max_lanes ? 18 : 9);
    Matrix<1, In, std::int16_t> fixed;
    to_fixed_point<Width, In>(input, input_scale, fixed.values);
    const auto* pairs = reinterpret_cast<const Pair*>(fixed.values);
    Matrix<1, Out, std::int32_t> result;
    for (int first = 0; first < Out / Width; first += vectors) {
      Pairs<Width> sums[vectors] = {};
      for (std::ptrdiff_t row = 0; row < In / 4; ++row) {
#pragma GCC unroll 18
        for (int i = 0; i < vectors; ++i) {
          const Halves both = reinterpret_cast<const Halves*>(weights[row])[first + i];
          const Halves high = both & 0xff00;
          const Halves low = both << 8;
          add_product<Width>(sums[i], pairs + 2 * row, reinterpret_cast<const Pair*>(&high));
          add_product<Width>(sums[i], pairs + 2 * row + 1, reinterpret_cast<const Pair*>(&low));
        }
      }
#pragma GCC unroll 18
      for (int i = 0; i < vectors; ++i) {
        reinterpret_cast<Pairs<Width>*>(result.values)[first + i] = sums[i];
      }
    }
    return result;
  }

  Matrix<In / 4, 2 * Out, std::uint16_t>
      weights;  // two inputs in the high bytes, the next two in the low ones
};

}  // namespace dualmic::neural
