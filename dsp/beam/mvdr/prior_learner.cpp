#include "beam/mvdr/prior_learner.h"

namespace dualmic::mvdr {
namespace {

constexpr int offset = max_lanes;
constexpr float other_voices = 0.7F;  // the weight of speech that does not fit the prior so far
constexpr float pause_forgetting = 0.15F;

}  // namespace

PriorLearner::PriorLearner(int bins) : bins_(bins), weight_(bins), speech_(bins + 2 * offset), heard_(bins) {}

void PriorLearner::forget() {
  speech_.clear();
  heard_.fill(0);
}

void PriorLearner::learn(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice,
                         float rate) {
  const float total = sum_over_bins(bins_, [&](int k) { return norm(y1[k]); });
  const float spoken = sum_over_bins(bins_, [&](int k) {
    const float weight = square(square(max(talker[k], other_voices * voice[k])));
    weight_[k] = weight;
    return weight * norm(y1[k]);
  });
  const float step = rate * clamp(3 * spoken / (total + tiny_power), pause_forgetting, 1);
  for_each_bin(bins_, [&, step](int k) {
    const Covariance now = outer_product(y1[k], y2[k]);
    speech_.set(k + offset, mix(speech_[k + offset], weight_[k] * now, step));
    heard_[k] = mix(heard_[k], trace(now), step);
  });
}

void PriorLearner::estimate(const Prior& first, float trust, Prior& prior) const {
  for_each_bin(bins_, [&, trust](int k) {
    const Covariance neighbours = mix(speech_[k + offset - 1], speech_[k + offset + 1], 0.5F);
    const Covariance speech = mix(speech_[k + offset], neighbours, 0.5F);
    const float weight = trust * heard_[k] + tiny_power;
    const float inverse = 1 / (speech.first + weight);
    const Complex mean = inverse * (conj(speech.cross) + weight * first.mean[k]);
    const float second = speech.second + weight * (norm(first.mean[k]) + first.leak[k]);
    prior.set(k, mean, max(second * inverse - norm(mean), Prior::least_leak));
  });
}

}  // namespace dualmic::mvdr
