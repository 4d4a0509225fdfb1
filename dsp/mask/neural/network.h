#pragma once

#include <array>

#include "mask/neural/block.h"

namespace dualmic::neural {

using FeatureRows = BandRows<side_channels>;
// The same in every band. They take the channels that the first features leave free.
using FrameFeatures = std::array<float, channels - side_channels>;
inline constexpr int half_outputs = 2;

// What one half of the network carries from frame to frame.
struct HalfMemory {
  BlockState first, second;
  Matrix<1, frame_units> gru;
  BandRows<half_outputs> outputs;  // from 0 to 1
};

struct GruSteps {
  Matrix<band_count, summary_channels> summary;
  Matrix<1, frame_units> reset, keep, candidate, recalled;
};

// All that the trainer needs to go back through one half's frame.
struct HalfState : HalfMemory, GruSteps {
  BlockInput first_input, second_input;
};

// Two blocks, with one GRU for the whole frame between them, in each of two halves. The beam comes between
// the halves. It looks at no future sound.
class Network {
public:
  explicit Network(const Framing& framing);

  // They must outlive the network.
  void use_weights(const Weights& weights) { weights_ = &weights; }

  // The first half: the masks of all voices, and of the chosen ones.
  const BandRows<half_outputs>& presence(const FeatureRows& signal, const FeatureRows& aim,
                                         const FrameFeatures& frame);
  // The second half, after presence(): the gain and the beam share.
  const BandRows<half_outputs>& gain(const FeatureRows& beam);

  // For the trainer: where the next frame is to be recorded, or null.
  void record_into(HalfState* presence, HalfState* gain) { records_ = {presence, gain}; }
  const HalfMemory& presence_memory() const { return presence_; }
  const HalfMemory& gain_memory() const { return gain_; }
  float log_pace() const { return log_pace_; }

private:
  const Weights* weights_ = &built_in_weights();
  float log_pace_;  // at shorter hops it lowers the odds of each gate, which slows the memories to match
  HalfMemory presence_{}, gain_{};
  BlockInput channels_{};  // every block works on these in place
  std::array<HalfState*, 2> records_{};
};

}  // namespace dualmic::neural
