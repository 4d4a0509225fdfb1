#include "postfilter/learned/fallback.h"

namespace dualmic::learned {
namespace {

constexpr float speech_share = 0.35F;  // of a frame's loudness, for it to count as speech
constexpr float matching_share = 0.75F;
constexpr float seconds_to_match = 0.3F;
constexpr float patience_seconds = 1.5F;  // of speech, pauses not counted

}  // namespace

Fallback::Fallback(const Framing& framing)
    : hop_(static_cast<float>(framing.hop_seconds())),
      window_rate_(smoothing(hop_, 0.15)),
      fade_rate_(smoothing(hop_, 0.1)) {}

float Fallback::update(const Row& talker, const Row& voice, const Row& magnitude) {
  const bool matched = matched_seconds_ >= seconds_to_match;
  if (!matched) {
    // Roots, or the lowest harmonics would decide, and they match any prior.
    const auto loudness = [&](const auto& share) {
      return sum_over_bins(band_count, [&](int b) { return share(b) * std::sqrt(magnitude[b]); });
    };
    const float total = loudness([](int /*b*/) { return 1.0F; }) + tiny_power;
    const float spoken = loudness([&](int b) { return voice[b]; }) / total;
    if (spoken > speech_share) {
      spoken_ = mix(spoken_, spoken, window_rate_);
      kept_ = mix(kept_, loudness([&](int b) { return min(talker[b], voice[b]); }) / total, window_rate_);
      const bool matching = kept_ > matching_share * spoken_;
      matched_seconds_ = max(matched_seconds_ + (matching ? hop_ : -hop_), 0);
      unmatched_seconds_ += matching ? 0 : hop_;
    }
  }
  amount_ = mix(amount_, !matched && unmatched_seconds_ > patience_seconds ? 1 : 0, fade_rate_);
  return amount_;
}

}  // namespace dualmic::learned
