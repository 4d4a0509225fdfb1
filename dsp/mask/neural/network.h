#pragma once

#include "mask/neural/stage.h"

namespace dualmic::learned {

// The hop that the network was trained at.
inline constexpr double trained_hop_seconds = 0.016;

// Two recurrent stages whose weights all bands share, with one GRU for the whole frame between them.
class Network {
public:
  // `pace` is the hop over the trained hop; below 1 it scales the odds of each gate, which slows the memories
  // to match.
  explicit Network(float pace = 1) : log_pace_(std::log(min(pace, 1))) {}

  // They must outlive the network.
  void use_weights(const Weights& weights) { weights_ = &weights; }

  // From 0 to 1: talker, beam share and voice.
  const std::array<Row, outputs>& step(const FeatureRows& features);

private:
  template <int Width>
  void run_frame_gru();

  const Weights* weights_ = &built_in_weights();
  float log_pace_;
  Stage stage_;
  alignas(64) std::array<Row, channels> first_state_{}, second_state_{};
  alignas(64) std::array<Row, channels + summary_channels> between_{};  // the last rows come from the GRU
  alignas(64) std::array<Row, summary_channels> summary_{};
  alignas(64) std::array<Row, outputs> outputs_{};
  alignas(64) float frame_state_[frame_units]{};
};

}  // namespace dualmic::learned
