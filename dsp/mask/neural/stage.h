#pragma once

#include "mask/neural/layers.h"

namespace dualmic::learned {

// Half of the network, for use inside dispatch(): a dense layer, then a gated average over time whose gate
// and candidate depend on nearby bands. It holds only working space.
struct Stage {
  template <int Width, int In, int Out, class Input>
  void enter(const StageWeights<In, Out>& weights, const Input& input) {
    in_each_band<Width>(weights.entry, input, spread);
    for_each_unit(channels,
                  [&](int c, int b) { entered[c][b] = max(spread[c][b] + weights.band_bias[c][b], 0); });
    for_each_unit(channels, [&](int c, int b) {
      float sum = 0;
#pragma GCC unroll 5
      for (int tap = 0; tap < cell_taps; ++tap) {
        sum += weights.across_bands[c][tap] * entered[c][b + tap - cell_taps / 2];
      }
      spread[c][b] = sum;
    });
    in_each_band<Width>(weights.gate_and_candidate, spread, gate_and_candidate);
  }

  // `output` may be `input`.
  template <int Width, int In, int Out, class Input, class State, class Output, class Readout>
  void step(const StageWeights<In, Out>& weights, const Input& input, float log_pace, State& state,
            Output& output, Readout& readout) {
    enter<Width>(weights, input);
    for_each_unit(channels, [&, log_pace](int c, int b) {
      const float share = fast_sigmoid(gate_and_candidate[c][b] + log_pace);
      const float next = mix(state[c][b], gate_and_candidate[channels + c][b], share);
      state[c][b] = next;
      output[c][b] = entered[c][b] + next;
    });
    in_each_band<Width>(weights.readout, output, readout);
  }

  Activations<channels> entered;
  alignas(64) std::array<Row, channels> spread{};
  alignas(64) std::array<Row, 2UL * channels> gate_and_candidate{};
};

}  // namespace dualmic::learned
