#include "beam/mvdr/prior_learner.h"

namespace dualmic::mvdr {
namespace {

constexpr int offset = max_lanes;
constexpr float other_voices = 0.7F;  // the weight of speech that does not fit the prior so far
constexpr float doubt = 0.002F;       // the weight of "unrelated channels", against all sound heard
constexpr float pause_forgetting = 0.15F;
constexpr float between_share = 0.2F;

}  // namespace

PriorLearner::PriorLearner(int bins) : bins_(bins), weight_(bins), speech_(bins + 2 * offset), heard_(bins) {}

void PriorLearner::learn(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice,
                         float rate, Prior& prior) {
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
  for_each_bin(bins_, [&](int k) {
    const Covariance neighbours = mix(speech_[k + offset - 1], speech_[k + offset + 1], 0.5F);
    const Covariance speech = mix(speech_[k + offset], neighbours, 0.5F);
    const float unrelated = doubt * heard_[k] + tiny_power;
    const float inverse = 1 / (speech.first + unrelated);
    const Complex mean = inverse * conj(speech.cross);
    const float leak = max((speech.second + unrelated) * inverse - norm(mean), Prior::least_leak);
    prior.mean.set(k, mean);
    prior.between.set(k, leak * Symmetric{between_share / 2, 0, between_share / 2});
    prior.within.set(k, leak * Symmetric{(1 - between_share) / 2, 0, (1 - between_share) / 2});
    prior.leak[k] = leak;
  });
}

}  // namespace dualmic::mvdr
