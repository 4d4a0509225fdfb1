// The level difference between the beams, per frame and per bin (sections 2.4.1 and 2.4.2).
#pragma once

#include "beam/backtoback/beam_pair.h"
#include "beam/backtoback/models.h"

namespace dualmic::backtoback {

class FrameLevelFeature {
public:
  static constexpr LevelBounds bounds{
      .mean = 3, .least_deviation = 1, .most_deviation = 2.5F, .least_scale = 3};
  static constexpr LevelModel initial{.mean = 0, .variance = 2, .front_scale = 6, .rear_scale = 6};

  // Learns, and returns its factor of eq. 12.
  Sides<float> factor(float difference, const FeatureStep& step);

private:
  LevelModel model_ = initial;
};

class BinLevelFeature {
public:
  static constexpr LevelBounds bounds{.mean = 3, .least_deviation = 2, .most_deviation = 5, .least_scale = 4};
  static constexpr LevelModel initial{.mean = 0, .variance = 12, .front_scale = 8, .rear_scale = 8};

  explicit BinLevelFeature(int bins);

  // Learns, and multiplies its factor of eq. 12 into `fused`. `newest` is this frame's share of the levels.
  void fuse(const BeamPair& beams, float newest, const FeatureStep& step, Sides<Bins>& fused);

private:
  LevelModel model_at(int k) const { return {mean_[k], variance_[k], scale_.front[k], scale_.rear[k]}; }

  Sides<Bins> power_;
  Bins difference_, mean_, variance_;
  Sides<Bins> scale_;
};

}  // namespace dualmic::backtoback
