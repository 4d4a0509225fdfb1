#include "backtoback/level_features.h"

namespace dualmic::backtoback {

Sides<float> FrameLevelFeature::factor(float difference, const FeatureStep& step) {
  model_ = model_.after(difference, step.learning, bounds);
  return with_gain(model_.probabilities(difference, step.weight), step.gain);
}

BinLevelFeature::BinLevelFeature(int bins)
    : bins_(bins),
      power_{Bins(bins), Bins(bins)},
      mean_(bins, initial.mean),
      variance_(bins, initial.variance),
      scale_{Bins(bins, initial.front_scale), Bins(bins, initial.rear_scale)} {}

void BinLevelFeature::fuse(const BeamPair& beams, float newest, const FeatureStep& step, Sides<Bins>& fused) {
  for_each_bin(bins_, [&, newest, step, rear_weight = beams.rear_weight()](int k) {
    const float front_power = mix(power_.front[k], norm(beams.front().output[k]), newest);
    const float rear_power = mix(power_.rear[k], rear_weight * norm(beams.rear().output[k]), newest);
    const float difference = level_difference(front_power, rear_power);
    const LevelModel model = LevelModel{mean_[k], variance_[k], scale_.front[k], scale_.rear[k]}.after(
        difference, step.learning, bounds);
    const Sides<float> factor =
        with_gain(model.probabilities(difference, step.weight), mix(1, step.gain, beams.contrast()[k]));
    power_.front[k] = front_power;
    power_.rear[k] = rear_power;
    mean_[k] = model.mean;
    variance_[k] = model.variance;
    scale_.front[k] = model.front_scale;
    scale_.rear[k] = model.rear_scale;
    fused.front[k] *= factor.front;
    fused.rear[k] *= factor.rear;
  });
}

}  // namespace dualmic::backtoback
