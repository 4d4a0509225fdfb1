#include "engine/stereo_image.h"

#include "beam/prior.h"

namespace dualmic {
namespace {

constexpr double kept_seconds = 0.15;  // short, so that the next talker is soon in their own place
constexpr double removed_seconds = 0.5;
constexpr float least_removed_weight = 0.05F;

}  // namespace

StereoImage::StereoImage(const Framing& framing)
    : bins_(framing.bins()),
      kept_rate_(smoothing(framing.hop_seconds(), kept_seconds)),
      removed_rate_(smoothing(framing.hop_seconds(), removed_seconds)),
      kept_(bins_),
      removed_(bins_),
      removed_weight_(bins_) {}

// With A the RTF of the kept sound, Y2 = A Y1 + B. The first part becomes A times the known output. B holds
// noise, but also reverberation and voices from elsewhere, so as much of it stays as exceeds its noise.
void StereoImage::derive(const Spectrum& y1, const Spectrum& y2, const Filter& known, Filter& other) {
  for_each_bin(bins_, [&, kept_rate = kept_rate_, removed_rate = removed_rate_](int k) {
    const Covariance now = outer_product(y1[k], y2[k]);
    const float share = min(norm(known.apply(k, y1[k], y2[k])) / (now.first + tiny_power), 1);
    const float weight = square(square(square(1 - share)));
    const float total = removed_weight_[k] = mix(removed_weight_[k], weight, removed_rate);
    kept_.set(k, mix(kept_[k], share * now, kept_rate));
    removed_.set(k, mix(removed_[k], now, removed_rate * weight / max(total, least_removed_weight)));
  });
  for_each_bin(bins_, [&](int k) {
    const Complex rtf = limited_rtf((1 / (kept_[k].first + tiny_power)) * conj(kept_[k].cross));
    const float blocked = norm(y2[k] - rtf * y1[k]);
    const float clear = clamp(1 - blocked_power(removed_[k], rtf) / (blocked + tiny_power), 0, 1);
    const Complex blocked_gain = std::sqrt(clear) * (known.first[k] + known.second[k] * rtf);
    other.first.set(k, rtf * (known.first[k] - blocked_gain));
    other.second.set(k, rtf * known.second[k] + blocked_gain);
  });
}

}  // namespace dualmic
