#include "postfilter/learned/fallback.h"

namespace dualmic::learned {
namespace {

constexpr float speech_share = 0.25F;  // of a frame's loudness, for it to count as speech
constexpr float matching_share = 0.75F;
// All in seconds of speech; pauses do not count.
constexpr float run_to_match = 0.3F;
constexpr float patience = 1.5F;
// A noise or a passer-by can match for a moment, so a short match only buys more patience.
constexpr float patience_per_match = 6;
constexpr float proven = 1.5F;

}  // namespace

Fallback::Fallback(const Framing& framing)
    : hop_(static_cast<float>(framing.hop_seconds())),
      window_rate_(smoothing(hop_, 0.15)),
      fade_rate_(smoothing(hop_, 0.1)) {}

void Fallback::count(bool matching) {
  run_seconds_ = clamp(run_seconds_ + (matching ? hop_ : -hop_), 0, run_to_match);
  if (run_seconds_ == run_to_match) {
    matched_seconds_ += hop_;
    unmatched_seconds_ = 0;
  } else if (!matching) {
    unmatched_seconds_ += hop_;
  }
}

float Fallback::update(const Row& talker, const Row& voice, const Row& magnitude) {
  if (matched_seconds_ < proven) {
    // Roots, or the lowest harmonics would decide, and they match any prior.
    const auto loudness = [&](const auto& share) {
      return sum_over_bins(band_count, [&](int b) { return share(b) * std::sqrt(magnitude[b]); });
    };
    const float total = loudness([](int /*b*/) { return 1.0F; }) + tiny_power;
    const float spoken = loudness([&](int b) { return voice[b]; }) / total;
    if (spoken > speech_share) {
      spoken_ = mix(spoken_, spoken, window_rate_);
      kept_ = mix(kept_, loudness([&](int b) { return min(talker[b], voice[b]); }) / total, window_rate_);
      count(kept_ > matching_share * spoken_);
    }
  }
  const bool lost = unmatched_seconds_ > patience + patience_per_match * matched_seconds_;
  amount_ = mix(amount_, lost ? 1 : 0, fade_rate_);
  return amount_;
}

}  // namespace dualmic::learned
