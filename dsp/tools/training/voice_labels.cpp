#include "tools/training/voice_labels.h"

#include <algorithm>

#include "core/fast_math.h"

namespace dualmic::training {
namespace {

using Standing = SimulatedDevice::Standing;

constexpr double step_seconds = static_cast<double>(label_step) / rate;
constexpr double fade_seconds = 0.08;
// `nearest`: a voice goes if one this many times nearer, and not much fainter, has spoken lately.
constexpr float least_distance_ratio = 1.35F;
constexpr float clear_distance_ratio = 1.85F;
constexpr double fainter_db = 6;
constexpr double precedence_seconds = 2.5;
// `aimed`: until somebody has matched, a voice from elsewhere is kept once it has spoken for this long.
constexpr double near_metres = 0.9;
constexpr double near_wait_seconds = 0.1;
constexpr double far_wait_seconds = 1.15;
constexpr double match_seconds = 0.5;

void limit(Mono& share, Span span, float most) {
  for (std::size_t i = 0; i < share.size(); ++i) {
    const double time = static_cast<double>(i) * step_seconds;
    share[i] = time >= span.from && time < span.to ? min(share[i], most) : share[i];
  }
}

// When the voice has spoken for this many seconds in all.
double time_after(const MixedVoice& voice, double seconds) {
  for (const Span& turn : voice.turns) {
    if (turn.to - turn.from > seconds) {
      return turn.from + seconds;
    }
    seconds -= turn.to - turn.from;
  }
  return INFINITY;
}

void yield_to_nearer(const MixedVoice& voice, std::span<const MixedVoice> all, Mono& share) {
  for (const MixedVoice& other : all) {
    const auto ratio = static_cast<float>(voice.voice->place.metres / other.voice->place.metres);
    for (const Span& turn : other.db > voice.db - fainter_db ? other.turns : std::vector<Span>{}) {
      limit(share, {turn.from, turn.to + precedence_seconds},
            1 - ramp(ratio, least_distance_ratio, clear_distance_ratio));
    }
  }
}

void keep_until_matched(const MixedVoice& voice, std::span<const MixedVoice> all,
                        const SimulatedDevice& device, Mono& share) {
  double matched = INFINITY;
  for (const MixedVoice& other : all) {
    if (device.standing(other.voice->place) == Standing::inside) {
      matched = std::min(matched, time_after(other, match_seconds));
    }
  }
  limit(
      share,
      {0, time_after(voice, voice.voice->place.metres < near_metres ? near_wait_seconds : far_wait_seconds)},
      0);
  limit(share, {matched, INFINITY}, 0);
}

Mono faded(Mono share) {
  for (std::size_t i = 1; i < share.size(); ++i) {
    share[i] = mix(share[i - 1], share[i], smoothing(step_seconds, fade_seconds));
  }
  return share;
}

}  // namespace

VoiceLabel label_voice(const MixedVoice& voice, std::span<const MixedVoice> all, mvdr::Voices mode,
                       const SimulatedDevice& device, std::size_t steps) {
  Mono kept(steps, 1);
  if (mode == mvdr::Voices::nearest) {
    yield_to_nearer(voice, all, kept);
  }
  if (mode != mvdr::Voices::aimed || device.standing(voice.voice->place) == Standing::inside) {
    kept = faded(kept);
    return {kept, kept};
  }
  if (device.kind() == SimulatedDevice::Kind::back_to_back) {
    return {Mono(steps), Mono(steps)};
  }
  keep_until_matched(voice, all, device, kept);
  return {Mono(steps), faded(kept)};
}

}  // namespace dualmic::training
