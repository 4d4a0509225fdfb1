#include "beam/backtoback/level_features.h"

namespace dualmic::backtoback {

Sides<float> FrameLevelFeature::factor(float difference, const FeatureStep& step) {
  model_ = model_.after(difference, step.learning, bounds);
  return with_gain(model_.probabilities(difference, step.weight), step.gain);
}

BinLevelFeature::BinLevelFeature(int bins)
    : power_{Bins(bins), Bins(bins)},
      difference_(bins),
      mean_(bins, initial.mean),
      variance_(bins, initial.variance),
      scale_{Bins(bins, initial.front_scale), Bins(bins, initial.rear_scale)} {}

void BinLevelFeature::fuse(const BeamPair& beams, float newest, const FeatureStep& step, Sides<Bins>& fused) {
  // Three short loops overlap their divisions far better than one long one.
  for_each_bin(beams.bins(), [&, newest, rear_weight = beams.rear_weight()](int k) {
    const float front = mix(power_.front[k], norm(beams.front().output[k]), newest);
    const float rear = mix(power_.rear[k], rear_weight * norm(beams.rear().output[k]), newest);
    power_.front[k] = front;
    power_.rear[k] = rear;
    difference_[k] = level_difference(front, rear);
  });
  for_each_bin(beams.bins(), [this, learning = step.learning](int k) {
    const LevelModel model = model_at(k).after(difference_[k], learning, bounds);
    mean_[k] = model.mean;
    variance_[k] = model.variance;
    scale_.front[k] = model.front_scale;
    scale_.rear[k] = model.rear_scale;
  });
  for_each_bin(beams.bins(), [&, step](int k) {
    const Sides<float> factor = with_gain(model_at(k).probabilities(difference_[k], step.weight),
                                          mix(1, step.gain, beams.contrast()[k]));
    fused.front[k] *= factor.front;
    fused.rear[k] *= factor.rear;
  });
}

}  // namespace dualmic::backtoback
