#pragma once

#include <cstdint>

#include "mask/neural/weights.h"

namespace dualmic::neural {

// In each band: the channels that pass from block to block, then the side channels.
using BlockInput = Matrix<band_count, channels + side_channels>;
using BlockState = Matrix<band_count, channels>;

// A quarter of the network, for use inside dispatch(): a dense layer, then a gated average over time whose
// gate and candidate depend on nearby bands. Both are added to its input, and all bands share the weights.
// This holds only working space. It goes through the bands a tile at a time, to stay in the cache.
template <int Width, int Side>
class Block {
public:
  static constexpr int tile = 8;
  using Tile = Matrix<tile, channels>;
  using Weights = BlockWeights<FixedPoint, Side>;

  // `log_pace` is added to each gate's logit.
  Block(const Weights& weights, float log_pace) : weights_(weights), log_pace_(log_pace) {
    std::fill_n(entered(-reach), reach * channels, 0.0F);
    std::fill_n(entered(band_count), reach * channels, 0.0F);
  }

  // Replaces the channels of `bands`.
  void step(BlockInput& bands, BlockState& state) {
    enter(bands);
    for (int first = 0; first < band_count; first += tile) {
      const auto cell = run_cell(convolve(first));
      for_each_element<tile, gates>([&](int row, int g) {
        const int b = first + row;
        const float share = gate(cell[row], g);
#pragma GCC unroll 2
        for (int half = 0; half < channels; half += gates) {
          const int c = half + g;
          const float next = mix(state[b][c], cell_output(cell[row], c), share);
          state[b][c] = next;
          bands[b][c] = bands[b][c] + entered(b)[c] + next;
        }
      });
    }
  }

  // The steps of step(), which the trainer repeats on its way back.
  void enter(const BlockInput& input) {
    for (int first = 0; first < band_count; first += tile) {
      const auto sums = weights_.entry.template apply<Width, tile, BlockInput::columns>(input[first]);
      for_each_element<tile, channels>([&](int b, int c) {
        entered(first + b)[c] =
            max(weights_.entry.value_of(sums[b][c]) + weights_.band_bias[first + b][c], 0);
      });
    }
  }

  Tile convolve(int first) {
    Tile result;
    for_each_element<tile, channels>([&](int b, int c) {
      float sum = 0;
#pragma GCC unroll 5
      for (int tap = 0; tap < convolution_taps; ++tap) {
        sum += weights_.convolution[tap][c] * entered(first + b + tap - reach)[c];
      }
      result[b][c] = sum;
    });
    return result;
  }

  auto run_cell(const Tile& convolved) const {
    return weights_.cell.template apply<Width, tile, channels>(convolved.values);
  }

  // The candidate's share of the next state.
  float gate(const std::int32_t* cell, int index) const {
    return fast_sigmoid(cell_output(cell, channels + index) + log_pace_);
  }

  // Zeros lie on both sides of the bands, so that the convolution needs no edge cases.
  float* entered(int band) { return entered_[band + reach]; }

  static constexpr int reach = convolution_taps / 2;

private:
  float cell_output(const std::int32_t* cell, int index) const {
    return weights_.cell.value_of(cell[index]) + weights_.cell_bias[0][index];
  }

  const Weights& weights_;
  float log_pace_;
  Matrix<band_count + 2 * reach, channels> entered_;
};

}  // namespace dualmic::neural
