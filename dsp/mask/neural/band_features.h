#pragma once

#include "mask/neural/bands.h"

namespace dualmic::learned {

inline constexpr int feature_count = 16;
struct alignas(64) FeatureRows : std::array<Row, feature_count> {};

// The network's input. Every feature is a ratio, so the input level does not matter.
class Features {
public:
  explicit Features(const Framing& framing);

  // `spatial`: whether the powers hold a spatial probability.
  const FeatureRows& compute(const Powers& powers, Guidance guidance, bool spatial);
  // Feeds the network's verdict on that frame back into the running noise and talker statistics.
  void learn(const Row& talker);

  const FeatureRows& rows() const { return rows_; }
  // |Y1| in each band of the latest frame.
  const Row& magnitude() const { return magnitude_; }

private:
  float rate_for(float steady_rate) const;

  float level_rate_, mean_rate_, noise_rate_, talker_rate_, attack_rate_, release_rate_;
  float frames_ = 0;
  float level_ = 0;  // these two are magnitudes
  float talker_level_ = 0;
  FeatureRows rows_{};
  alignas(64) Row output_{}, blocked_{}, magnitude_{};
  alignas(64) Row mean_log_output_{}, mean_log_blocked_{};
  alignas(64) Row noise_output_{}, noise_blocked_{}, talker_output_{}, talker_blocked_{};
};

}  // namespace dualmic::learned
