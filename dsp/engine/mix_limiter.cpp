#include "engine/mix_limiter.h"

namespace dualmic::backtoback {
namespace {

constexpr double memory_seconds = 0.05;

void scale_bin(Filter& filter, int k, float scale) {
  filter.first.set(k, scale * filter.first[k]);
  filter.second.set(k, scale * filter.second[k]);
}

}  // namespace

MixLimiter::MixLimiter(const Framing& framing)
    : bins_(framing.bins()),
      rate_(smoothing(framing.hop_seconds(), memory_seconds)),
      mix_power_(bins_),
      allowed_power_(bins_) {}

void MixLimiter::apply(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) {
  for_each_bin(bins_, [&, rate = rate_](int k) {
    const Complex left = filters.left.apply(k, primary[k], secondary[k]);
    const Complex right = filters.right.apply(k, primary[k], secondary[k]);
    const float loudest = max(max(norm(left), norm(right)), max(norm(primary[k]), norm(secondary[k])));
    mix_power_[k] = mix(mix_power_[k], norm(left + right), rate);
    allowed_power_[k] = mix(allowed_power_[k], loudest, rate);
    const float scale = std::sqrt(min((allowed_power_[k] + tiny_power) / (mix_power_[k] + tiny_power), 1));
    scale_bin(filters.left, k, scale);
    scale_bin(filters.right, k, scale);
  });
}

}  // namespace dualmic::backtoback
