// The network's shape, and its file.
#pragma once

#include <span>
#include <string>

#include "mask/neural/bands.h"
#include "mask/neural/layers.h"

namespace dualmic::neural {

inline constexpr int channels = 32;          // in each band
inline constexpr int gates = channels / 2;   // each serves two channels
inline constexpr int side_channels = 16;     // features that a block takes beside them
inline constexpr int summary_channels = 2;   // the last ones, which each band tells the frame's GRU
inline constexpr int reply_channels = 4;     // what it hears back
inline constexpr int readout_channels = 16;  // one vector, of which only the first few are used
inline constexpr int frame_units = 96;
inline constexpr int convolution_taps = 5;

// The network runs with these layers. The trainer keeps the same structure in floats.
struct FixedPoint {
  template <int In, int Out>
  using Band = BandLayer<In, Out>;
  template <int In, int Out>
  using Frame = FrameLayer<In, Out>;
};

template <class Layers, int Side>
struct BlockWeights {
  typename Layers::template Band<channels + Side, channels> entry;
  Matrix<band_count, channels> band_bias;
  Matrix<convolution_taps, channels> convolution;
  typename Layers::template Band<channels, channels + gates> cell;  // candidates, then gates
  Matrix<1, channels + gates> cell_bias;
};

// Gates in the order reset, keep, candidate.
template <class Layers>
struct GruWeights {
  typename Layers::template Frame<summary_channels * band_count, 3 * frame_units> input;
  typename Layers::template Frame<frame_units, 3 * frame_units> recurrent;
  Matrix<1, 3 * frame_units> bias;
  typename Layers::template Frame<frame_units, reply_channels * band_count> output;
};

template <class Layers>
struct HalfWeights {
  BlockWeights<Layers, side_channels> first;
  GruWeights<Layers> gru;
  BlockWeights<Layers, reply_channels> second;
  Matrix<channels, readout_channels> readout;
  Matrix<1, readout_channels> readout_bias;
};

template <class Layers>
struct NetworkWeights {
  HalfWeights<Layers> presence, gain;
};
using Weights = NetworkWeights<FixedPoint>;

// Calls visit(name, array...) with the same array of each of `networks`, in the order of the file.
template <class Visit, class... Networks>
void for_each_array(const Visit& visit, Networks&... networks) {
  const auto block = [&](const std::string& name, auto&... blocks) {
    visit(name + "entry", blocks.entry...);
    visit(name + "band_bias", blocks.band_bias...);
    visit(name + "convolution", blocks.convolution...);
    visit(name + "cell", blocks.cell...);
    visit(name + "cell_bias", blocks.cell_bias...);
  };
  const auto half = [&](const std::string& name, auto&... halves) {
    block(name + "first.", halves.first...);
    visit(name + "gru.input", halves.gru.input...);
    visit(name + "gru.recurrent", halves.gru.recurrent...);
    visit(name + "gru.bias", halves.gru.bias...);
    visit(name + "gru.output", halves.gru.output...);
    block(name + "second.", halves.second...);
    visit(name + "readout", halves.readout...);
    visit(name + "readout_bias", halves.readout_bias...);
  };
  half("presence.", networks.presence...);
  half("gain.", networks.gain...);
}

// The file is a line of text that names the format, then for each array a line "NAME ROWS COLUMNS BITS" and
// its rows as little-endian integers: 16 bits in units of 1/4096, or 8 in units of 1/128. Throws Error unless
// every name and shape is this network's.
void read_weights(std::string_view file, Weights& weights);

const Weights& built_in_weights();

}  // namespace dualmic::neural
