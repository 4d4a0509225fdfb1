// The network's matrix products, tiled so that the sums stay in registers. For use inside dispatch().
#pragma once

#include "mask/neural/weights.h"

namespace dualmic::learned {

template <int Width, class Value = float>
struct VectorOf {
  using Type [[gnu::vector_size(Width * sizeof(float)), gnu::aligned(sizeof(float))]] = Value;
};

// Channels by bands. Zeros lie between the rows, so that a convolution across bands needs no edge cases.
template <int Channels>
class alignas(64) Activations {
public:
  float* operator[](int channel) { return &values_[max_lanes + channel * stride]; }
  const float* operator[](int channel) const { return &values_[max_lanes + channel * stride]; }

private:
  static constexpr int stride = band_count + max_lanes;
  float values_[max_lanes + Channels * stride]{};
};

// The same layer in every band. Input and Output give a row for each channel.
template <int Width, int In, int Out, class Input, class Output>
void in_each_band(const Dense<In, Out>& layer, const Input& input, Output& output) {
  using Vector = typename VectorOf<Width>::Type;
  constexpr int rows = Out % 4 == 0 ? 4 : (Out % 3 == 0 ? 3 : 2);
  constexpr int columns = Width == max_lanes || rows == 2 ? 4 : 2;
  for (int band = 0; band < band_count; band += columns * Width) {
    for (int first = 0; first < Out; first += rows) {
      Vector sums[rows * columns] = {};
#pragma GCC unroll 16
      for (int i = 0; i < rows * columns; ++i) {
        sums[i] += layer.bias[first + i / columns];
      }
#pragma GCC unroll 2
      for (int channel = 0; channel < In; ++channel) {
        const auto* x = reinterpret_cast<const Vector*>(&input[channel][band]);
#pragma GCC unroll 16
        for (int i = 0; i < rows * columns; ++i) {
          sums[i] += layer.weight[channel][first + i / columns] * x[i % columns];
        }
      }
#pragma GCC unroll 16
      for (int i = 0; i < rows * columns; ++i) {
        reinterpret_cast<Vector*>(&output[first + i / columns][band])[i % columns] = sums[i];
      }
    }
  }
}

// One layer for the whole frame.
template <int Width, int In, int Out>
void in_frame(const PackedDense<In, Out>& layer, const float* input, float* output) {
  using Vector = typename VectorOf<Width>::Type;
  using Bits = typename VectorOf<Width, std::uint32_t>::Type;
  constexpr int columns = Out / Width % 9 == 0 ? 9 : 8;
  static_assert(Out % (columns * Width) == 0);
  for (int first = 0; first < Out; first += columns * Width) {
    Vector sums[columns] = {};
#pragma GCC unroll 9
    for (int i = 0; i < columns; ++i) {
      sums[i] = reinterpret_cast<const Vector*>(&layer.bias[first])[i];
    }
    for (int unit = 0; unit < In; unit += 2) {
#pragma GCC unroll 9
      for (int i = 0; i < columns; ++i) {
        const auto pairs =
            reinterpret_cast<Bits>(reinterpret_cast<const Vector*>(&layer.pairs[unit / 2][first])[i]);
        sums[i] += input[unit] * reinterpret_cast<Vector>(pairs << 16U);
        sums[i] += input[unit + 1] * reinterpret_cast<Vector>(pairs & 0xffff0000U);
      }
    }
#pragma GCC unroll 9
    for (int i = 0; i < columns; ++i) {
      reinterpret_cast<Vector*>(&output[first])[i] = sums[i];
    }
  }
}

// Calls body(channel, band) for each; the rules are those of for_each_bin.
template <class Body>
void for_each_unit(int channel_count, const Body& body) {
  for (int channel = 0; channel < channel_count; ++channel) {
#pragma omp simd
    for (int band = 0; band < band_count; ++band) {
      body(channel, band);
    }
  }
}

}  // namespace dualmic::learned
