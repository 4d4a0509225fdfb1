#pragma once

#include "mask/neural/block.h"

namespace dualmic::neural {

using FeatureRows = BandRows<side_channels>;
inline constexpr int half_outputs = 2;

// Everything that one half of the network holds after a frame. Only the states carry over to the next one;
// the trainer needs the rest to go back through it.
struct HalfState {
  BlockInput first_input, second_input;
  BlockState first, second;
  Matrix<band_count, summary_channels> summary;
  Matrix<1, frame_units> gru, reset, keep, candidate, recalled;
  BandRows<half_outputs> outputs;  // from 0 to 1
};

// Two blocks, with one GRU for the whole frame between them, in each of two halves. The beam comes between
// the halves. It looks at no future sound.
class Network {
public:
  explicit Network(const Framing& framing);

  // They must outlive the network.
  void use_weights(const Weights& weights) { weights_ = &weights; }

  // The first half: the masks of all voices, and of the chosen ones.
  const BandRows<half_outputs>& presence(const FeatureRows& signal, const FeatureRows& aim);
  // The second half, after presence(): the gain and the beam share.
  const BandRows<half_outputs>& gain(const FeatureRows& beam);

  const HalfState& presence_state() const { return presence_; }
  const HalfState& gain_state() const { return gain_; }
  float log_pace() const { return log_pace_; }

private:
  const Weights* weights_ = &built_in_weights();
  float log_pace_;  // at shorter hops it lowers the odds of each gate, which slows the memories to match
  HalfState presence_{}, gain_{};
  BlockInput last_channels_{};
};

}  // namespace dualmic::neural
