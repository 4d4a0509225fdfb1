#include "mask/neural/fallback.h"

namespace dualmic::learned {
namespace {

// Shares of a frame's loudness.
constexpr float suspect_share = 0.05F;
constexpr float speech_share = 0.15F;
constexpr float matching_share = 0.62F;  // of the speech
constexpr float silence_to_wake = 0.7F;  // seconds, as is the next
constexpr float wake_seconds = 4;
// Seconds of speech; pauses do not count.
constexpr float run_to_match = 0.3F;
constexpr float patience = 1.6F;
// A noise or a passer-by can match for a moment, so a short match only buys more patience.
constexpr float patience_per_match = 6;
constexpr float proven = 1.5F;

}  // namespace

Fallback::Fallback(const Framing& framing)
    : hop_(static_cast<float>(framing.hop_seconds())),
      window_rate_(smoothing(hop_, 0.15)),
      fade_rate_(smoothing(hop_, 0.1)),
      alone_(framing) {}

void Fallback::weigh(float spoken, float kept, bool given) {
  if (spoken < speech_share) {
    return;
  }
  spoken_ = mix(spoken_, spoken, window_rate_);
  kept_ = mix(kept_, kept, window_rate_);
  const bool matching = kept_ > matching_share * spoken_;
  run_seconds_ = clamp(run_seconds_ + (matching ? hop_ : -hop_), 0, run_to_match);
  if (run_seconds_ == run_to_match) {
    matched_seconds_ += given ? hop_ : 0;
    since_match_ = 0;
    unmatched_seconds_ = 0;
  } else if (!matching) {
    unmatched_seconds_ += hop_;
  }
}

void Fallback::apply(Guidance guidance, const Powers& powers, const Verdict& verdict, const Row& magnitude,
                     std::array<BandGains, band_count>& gains) {
  const bool given = guidance == Guidance::given;
  matched_seconds_ = given ? matched_seconds_ : 0;
  if (matched_seconds_ >= proven) {
    return;
  }
  // Roots, or the lowest harmonics would decide, and they match any prior.
  const auto loudness = [&](const auto& share) {
    return sum_over_bins(band_count, [&](int b) { return share(b) * std::sqrt(magnitude[b]); });
  };
  const float total = loudness([](int /*b*/) { return 1.0F; }) + tiny_power;
  const auto share_of = [&](const Row& row) { return loudness([&](int b) { return row[b]; }) / total; };
  const float kept = share_of(verdict.talker);
  const float voices = share_of(verdict.voice);

  const bool lost = unmatched_seconds_ > patience + patience_per_match * matched_seconds_;
  amount_ = mix(amount_, lost ? 1 : 0, fade_rate_);
  const bool suspect = lost || matching_share * voices - kept > suspect_share;
  since_match_ = min(since_match_ + hop_, silence_to_wake);
  const bool needed = since_match_ == silence_to_wake || amount_ > 0.01F;
  awake_seconds_ = needed ? (suspect ? wake_seconds : max(awake_seconds_ - hop_, 0)) : 0;
  if (awake_seconds_ == 0) {
    weigh(voices, kept, given);
    return;
  }

  Powers lone{};
  for (int b = 0; b < band_count; ++b) {
    lone[b].output = lone[b].reference = powers[b].reference;
  }
  const Row& plain = alone_.listen(lone, Guidance::none, false).talker;
  weigh(max(share_of(plain), voices), kept, given);
  for (int b = 0; b < band_count; ++b) {
    gains[b].beam_share *= 1 - amount_;
    gains[b].gain = mix(gains[b].gain, max(gains[b].gain, plain[b]), amount_);
    gains[b].talker = given ? gains[b].talker : mix(gains[b].talker, gains[b].gain, amount_);
  }
}

}  // namespace dualmic::learned
