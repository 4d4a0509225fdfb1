#pragma once

#include "postfilter/learned/band_features.h"

namespace dualmic::learned {

inline constexpr int channels = 16;         // in each band
inline constexpr int summary_channels = 2;  // what each band tells the frame's GRU, and hears back
inline constexpr int frame_units = 48;
inline constexpr int head_channels = 8;
inline constexpr int outputs = 3;  // talker, beam share, voice
inline constexpr int cell_taps = 5;

template <int In, int Out>
struct Dense {
  float weight[In][Out];
  float bias[Out];
};

struct CellWeights {
  float across_bands[channels][cell_taps];
  Dense<channels, 2 * channels> gate_and_candidate;
};

// In the order of weights.bin, which holds little-endian floats. training/model.py is the same network.
struct alignas(64) Weights {
  Dense<summary_channels * band_count, 3 * frame_units> frame_input;  // reset, update, candidate
  Dense<frame_units, 3 * frame_units> frame_recurrent;
  Dense<frame_units, summary_channels * band_count> frame_output;
  float band_embedding[channels][band_count];
  Dense<feature_count, channels> encoder;
  CellWeights first_cell;
  Dense<channels, summary_channels> summary;
  Dense<channels + summary_channels, channels> merge;
  CellWeights second_cell;
  Dense<channels, head_channels> head;
  Dense<head_channels, outputs> output;
};

const Weights& built_in_weights();

}  // namespace dualmic::learned
