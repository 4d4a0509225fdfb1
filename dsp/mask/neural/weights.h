#pragma once

#include "mask/neural/band_features.h"

namespace dualmic::learned {

inline constexpr int channels = 16;         // in each band
inline constexpr int summary_channels = 2;  // what each band tells the frame's GRU, and hears back
inline constexpr int frame_units = 48;
inline constexpr int outputs = 3;  // talker, beam share, voice
inline constexpr int cell_taps = 5;

template <int In, int Out>
struct Dense {
  float weight[In][Out];
  float bias[Out];
};

// The same with bfloat16 weights, for layers that use each weight once a frame and so wait on the cache.
template <int In, int Out>
struct PackedDense {
  float pairs[In / 2][Out];  // an even input's weight in the low half of the bits, the next one's in the high
  float bias[Out];
};

template <int In, int Out>
struct StageWeights {
  float band_bias[channels][band_count];
  Dense<In, channels> entry;
  float across_bands[channels][cell_taps];
  Dense<channels, 2 * channels> gate_and_candidate;
  Dense<channels, Out> readout;
};

// In the order of weights.bin, which holds little-endian floats. training/model.py is the same network.
struct alignas(64) Weights {
  PackedDense<summary_channels * band_count, 3 * frame_units> frame_input;  // reset, update, candidate
  PackedDense<frame_units, 3 * frame_units> frame_recurrent;
  PackedDense<frame_units, summary_channels * band_count> frame_output;
  StageWeights<feature_count, summary_channels> first;
  StageWeights<channels + summary_channels, outputs> second;
};

const Weights& built_in_weights();

}  // namespace dualmic::learned
