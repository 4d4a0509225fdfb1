// The gradient of the network, through the product's own forward kernels. A framework takes several times as
// long over matrices this small.
#pragma once

#include "tools/training/loss.h"

namespace dualmic::training {

struct FloatingPoint {
  template <int In, int Out>
  using Band = neural::Matrix<In, Out>;
  template <int In, int Out>
  using Frame = neural::Matrix<In, Out>;
};
using FloatWeights = neural::NetworkWeights<FloatingPoint>;
using FloatHalf = neural::HalfWeights<FloatingPoint>;

// The states of one half before a chunk, and after each of its frames.
using Tape = std::span<const neural::HalfState>;

struct HalfParameters {
  const neural::HalfWeights<neural::FixedPoint>& fixed_point;  // as the chunk was run
  const FloatHalf& exact;
  float log_pace;
};

// Adds to `gradient`. For each frame, `of_outputs` is the gradient of the outputs, and `of_channels` that of
// the channels which leave the half; on return it is that of the channels which entered. The frames are a
// multiple of 16.
void backpropagate(const HalfParameters& parameters, Tape tape, std::span<const OutputRows> of_outputs,
                   std::span<neural::BlockInput> of_channels, FloatHalf& gradient);

}  // namespace dualmic::training
