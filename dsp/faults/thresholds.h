// Every number that decides whether a microphone is faulty.
#pragma once

namespace dualmic::faults {

// A fault starts when its measure passes `on`, and ends when that is back past `off`.
struct Hysteresis {
  constexpr bool operator()(bool active, float value) const {
    const float limit = active ? off : on;
    return on > off ? value > limit : value < limit;
  }

  float on, off;
};

struct Thresholds {
  // How long a fault must have lasted, in all, before the user is told.
  float warning_seconds = 0.6F;

  // A channel with no signal at all.
  float flat_variation = 1e-4F;    // of its peak, within one hop
  float flat_hold_seconds = 0.1F;  // it stays out for this long after its signal returns,
  float dropout_hold_seconds = 3;  // or this long, if it has dropped out twice within that time

  // Clipping, as the share of samples that lie at the hop's peak.
  float clipped_tolerance = 5e-4F;
  float least_clipped_peak = 0.01F;   // fainter peaks tie by quantisation
  float least_clipped_share = 0.03F;  // the crest of a low tone holds fewer
  float ceiling_seconds = 1;
  float clipping_seconds = 0.7F;
  Hysteresis clipping{0.012F, 0.002F};
  Hysteresis heavy_clipping{0.03F, 0.004F};
  float clipping_ratio = 8;  // over the other channel, for that one to take over

  float offset = 0.02F;
  float offset_share = 0.1F;  // of the samples' range; gusts of wind leave less
  float offset_seconds = 1;

  // One microphone twice: the share of power that no gain turns from one channel into the other.
  float likeness_seconds = 0.05F;
  Hysteresis duplicated{5e-4F, 3e-3F};

  // Whether there is sound: how far its best band is above the floor.
  float least_rise_db = 7;
  float sure_rise_db = 12;
  float floor_seconds = 0.3F;  // the floor is the least level over one to two of these
  float room_seconds = 5;

  // The channels are compared over this much sound, and not before they have had the least.
  float sound_seconds = 0.25F;
  float least_sound_seconds = 0.06F;
  // A channel is suspect if the squared coherence in their best band is this low,
  float coherence_seconds = 0.15F;
  Hysteresis unrelated{0.2F, 0.35F};
  // or if it is noisier and its sound rises less above its floor. Only a voice then counts as sound.
  Hysteresis suspect_db{1, -2.5F};
  float least_voice_share = 0.12F;
  float sure_voice_share = 0.3F;
  Hysteresis voiceless{0.15F, 0.45F};  // its share of voice over the other channel's
  Hysteresis less_voiced{0.72F, 0.9F};
  Hysteresis less_clear_db{7, 3};  // by how much less its sound rises above its floor
  Hysteresis noisier_db{9, 5};     // by how much its floor is higher
  Hysteresis weaker_db{12, 9};     // by how much both its voice and its floor are lower
  float clearer_db = 3;  // a channel that is this much clearer is not weak; the other is loud with noise
  Hysteresis muffled_db{10, 6};    // by how much more it lacks treble than bass
  float gain_step_db = 3;          // a weak channel's correction changes only by more than this
  Hysteresis further_db{6.5F, 2};  // by how much its voice is lower and less clear
  // A back-to-back capsule may have a side's sound all to itself, so it must differ by this much more.
  float directivity_db = 4;
  float talker_voice_ratio = 1.3F;  // by how much two talkers' shares of voice may differ

  // Correlation of the channels, from -1 to 1, against what the aim expects in the bass.
  float phase_seconds = 0.12F;
  Hysteresis inverted{-0.45F, 0.1F};
  // The same in quadrature, near 800 Hz, beyond what the spacing of back-to-back capsules explains.
  Hysteresis late{0.42F, 0.2F};
};

inline constexpr Thresholds thresholds;

}  // namespace dualmic::faults
