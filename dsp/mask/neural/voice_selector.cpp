#include "mask/neural/voice_selector.h"

namespace dualmic::neural {
namespace {

// Seconds of matching speech. A noise or a passer-by can match for a moment; after the longer time the aim is
// trusted for good.
constexpr float least_match = 0.4F;
constexpr float proven_match = 1.2F;
// Seconds of other speech, over which the aim gives way.
constexpr float patience = 0.6F;
constexpr float longest_wait = 1;
// How fast each kind of speech undoes the count of the other.
constexpr float unmatched_doubt = 0.3F;
constexpr float matched_relief = 3;

// From 0 to 1: whether a frame with this share of voice counts as speech.
constexpr float speaking(float share) { return ramp(share, 0.1F, 0.25F); }

}  // namespace

const Selection& VoiceSelector::select(const BandRows<half_outputs>& masks, const BandLevels& levels,
                                       const Request& request) {
  const float* voice = masks[0];
  const float* chosen = masks[1];
  const bool may_give_way = request.aim != nullptr && !request.two_sided;
  if (may_give_way && matched_seconds_ < proven_match) {
    count_speech(voice, chosen, levels);
  }
  selection_.trust = may_give_way ? ramp(matched_seconds_, least_match, proven_match) : 1;
  selection_.waited = (1 - selection_.trust) * unmatched_seconds_ / longest_wait;
  const float others = request.voices == mvdr::Voices::all
                           ? 1
                           : (1 - selection_.trust) * ramp(unmatched_seconds_, patience, longest_wait);
  for_each_bin(band_count, [this, voice, chosen, others](int b) {
    selection_.voice[0][b] = voice[b];
    selection_.talker[0][b] = mix(chosen[b], voice[b], others);
  });
  return selection_;
}

void VoiceSelector::count_speech(const float* voice, const float* chosen, const BandLevels& levels) {
  const float spoken = levels.share_of(voice);
  const float seconds = hop_seconds_ * speaking(spoken);
  const float matching = ramp(levels.share_of(chosen) / (spoken + tiny_power), 0.35F, 0.65F);
  matched_seconds_ = clamp(matched_seconds_ + seconds * mix(-unmatched_doubt, 1, matching), 0, proven_match);
  unmatched_seconds_ =
      clamp(unmatched_seconds_ + seconds * mix(1, -matched_relief, matching), 0, longest_wait);
}

}  // namespace dualmic::neural
