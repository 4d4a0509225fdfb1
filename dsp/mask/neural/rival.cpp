#include "mask/neural/rival.h"

namespace dualmic::learned {
namespace {

constexpr double attack_seconds = 0.04;
constexpr double talker_seconds = 4;
constexpr double rival_seconds = 1;
// Of the rejected voice's level to the talker's.
constexpr float ignored_ratio = 0.28F;
constexpr float admitted_ratio = 0.55F;

}  // namespace

Rival::Rival(const Framing& framing)
    : attack_rate_(smoothing(framing.hop_seconds(), attack_seconds)),
      talker_release_rate_(smoothing(framing.hop_seconds(), talker_seconds)),
      rival_release_rate_(smoothing(framing.hop_seconds(), rival_seconds)) {}

void Rival::admit(const Verdict& verdict, const Row& magnitude, std::array<BandGains, band_count>& gains) {
  const auto follow = [&](float& level, float release_rate, const auto& share) {
    const float now = sum_over_bins(band_count, [&](int b) { return share(b) * magnitude[b]; });
    level = mix(level, now, now > level ? attack_rate_ : release_rate);
  };
  follow(talker_level_, talker_release_rate_, [&](int b) { return verdict.talker[b]; });
  follow(rival_level_, rival_release_rate_,
         [&](int b) { return max(verdict.voice[b] - verdict.talker[b], 0); });
  const float ratio = rival_level_ / (talker_level_ + tiny_power);
  const float claim = clamp((ratio - ignored_ratio) / (admitted_ratio - ignored_ratio), 0, 1);
  for (int b = 0; claim > 0 && b < band_count; ++b) {
    gains[b].gain = mix(gains[b].gain, max(gains[b].gain, gains[b].voice), claim);
    gains[b].beam_share *= 1 - claim;
  }
}

}  // namespace dualmic::learned
