#include "faults/monitor.h"

namespace dualmic::faults {
namespace {

constexpr float db_per_doubling = 6.0206F;
constexpr float moving_db = 1;
constexpr float still_db = 0.4F;
constexpr float heavy_clipping = 0.02F;
constexpr float large_offset = 0.02F;

}  // namespace

Monitor::Monitor(const Framing& framing)
    : comparison_(framing), hop_seconds_(static_cast<float>(framing.hop_seconds())) {}

void Monitor::expect(const Expectation& expectation) {
  expectation_ = expectation;
  remedy_ = choose_remedy();
}

void Monitor::observe(const Frame& frame) {
  if (frame.levels.silent()) {
    return;
  }
  weigh_waveform(frame);
  if (can_learn_from(frame) && comparison_.add(frame.spectra)) {
    weigh_block(frame.levels);
    fault_ = choose_fault();
  }
  remedy_ = choose_remedy();
}

void Monitor::weigh_waveform(const Frame& frame) {
  const std::array signs = waveform_.inspect(frame);
  for (const int index : {0, 1}) {
    Channel& channel = channels_[index];
    const WaveformSigns& own = signs[index];
    const bool was_flat = static_cast<bool>(channel.flat);
    channel.flat.weigh(hop_seconds_ / (own.flat ? 0.008F : -0.15F));
    const bool dropped_out = channel.flat && !was_flat;
    const bool click =
        (dropped_out || (own.click && !channels_[1 - index].fallen && !signs[1 - index].flat)) &&
        !is_close_primary(index);
    channel.crackling.weigh(click ? (dropped_out ? 0.7F : 0.45F) : -hop_seconds_ / 2.5F);
    channel.clipping.weigh(own.clipped_share > 0 ? 0.3F : -hop_seconds_ / 2);
    channel.clipped_share = mix(channel.clipped_share, own.clipped_share, hop_seconds_ / 0.5F);
  }
}

void Monitor::weigh_block(const InputLevels& levels) {
  const std::array symptoms{Symptoms::of(0, comparison_, expectation_),
                            Symptoms::of(1, comparison_, expectation_)};
  timing_.weigh(comparison_, expectation_);
  for (const int index : {0, 1}) {
    weigh_change(index, symptoms[index]);
  }
  weigh_mismatch();
  weigh_likeness(symptoms[0].movement_db > moving_db);
  for (const int index : {0, 1}) {
    weigh_noise(index, symptoms[index], symptoms[1 - index]);
    weigh_level(index, symptoms[index], symptoms[1 - index]);
    Channel& channel = channels_[index];
    channel.mean_offset = mix(channel.mean_offset, levels.offset[index], within(0.5F));
    channel.offset.weigh(within(std::abs(channel.mean_offset) > large_offset ? 0.5F : -0.5F));
    for (Suspicion* suspicion : {&channel.flat, &channel.deaf, &channel.crackling, &channel.clipping,
                                 &channel.windy, &channel.hissing, &channel.weak, &channel.offset}) {
      suspicion->pass(comparison_.block_seconds());
    }
  }
  duplicated_.pass(comparison_.block_seconds());
}

void Monitor::weigh_change(int index, const Symptoms& own) {
  Channel& channel = channels_[index];
  const Channel& partner = channels_[1 - index];
  // The start of a word in a good microphone also stands out, beside a bad one or with a close talker.
  const bool both_heard = min(channel.liveliness, partner.liveliness) > still_db && !timing_.close_talker() &&
                          !timing_.swapped() && (remedy_ == Remedy{});
  const bool leapt =
      own.leapt && !expectation_.two_sided && !(expectation_.may_be_close && index == expectation_.primary);
  channel.startling.weigh(both_heard && ((own.fell && !expectation_.two_sided) || leapt) ? 1
                                                                                         : within(-0.45F));

  const bool fell = own.fell && !partner.hissing && !partner.windy;
  channel.fallen.weigh(fell || channel.flat ? 1 : within(-0.4F));
  channel.liveliness = mix(channel.liveliness, own.movement_db, within(1));
}

// A noisy channel and a deaf one look alike until someone speaks: unrelated, with one the louder. Then the
// good one moves.
void Monitor::weigh_noise(int index, const Symptoms& own, const Symptoms& other) {
  Channel& channel = channels_[index];
  Channel& partner = channels_[1 - index];
  const auto& bands = comparison_.bands();
  const bool livelier = channel.liveliness > 1.5F * partner.liveliness + still_db;
  // Directional capsules can each have a talker to themselves, who comes and goes as hiss and wind do not.
  const bool own_talker = expectation_.two_sided && own.movement_db > 2 * moving_db &&
                          (own.private_bands > 1 || channel.liveliness > 1.5F * moving_db);
  if (partner.flat || partner.deaf || livelier || own_talker) {
    channel.hissing.weigh(within(-0.1F));
    channel.windy.weigh(within(-0.1F));
  } else if (!partner.fallen) {
    if (own.shared_bands == 0 && own.private_bands == 0 && own.noisy_bands > 0 &&
        (own.masked_bands > 0 || !partner.quieter)) {
      channel.hissing.weigh(within(0.4F) * static_cast<float>(own.noisy_bands + own.masked_bands));
      channel.hiss_band = own.top_noisy_band;
      channel.hiss_db = bands[channel.hiss_band].level_db[index];
    } else {
      // Speech covers a moderate hiss, so only a level below it shows that it has gone.
      const bool gone = bands[channel.hiss_band].level_db[index] < channel.hiss_db - balanced_db;
      channel.hissing.weigh(within(gone || own.shared_bands > 1 ? -0.25F : channel.hissing ? -10.0F : -2.0F));
    }
    channel.windy.weigh(within(own.rumbling ? 0.17F : own.shared_bands > 1 ? -0.25F : -2.5F));
  }
  const bool heard = other.movement_db > moving_db;
  partner.hears.weigh(within(!channel.hissing && !channel.windy ? -0.5F : heard ? 0.15F : -4.0F));

  const float bass_coherence = max(bands[0].coherence, bands[1].coherence);
  if (own.private_bands > 1 && bass_coherence < incoherent && other.movement_db < still_db &&
      !partner.hears) {
    partner.deaf.weigh(within(0.12F));
  } else {
    partner.deaf.weigh(within(bass_coherence > 1.4F * coherent ? -0.2F : heard ? -0.15F : -10.0F));
  }
}

void Monitor::weigh_mismatch() {
  if (timing_.close_talker() || timing_.swapped() || timing_.late(0) || timing_.late(1)) {
    mismatch_ = {};
  } else if (expectation_.directed ? timing_.from_talker() : timing_.from_broadside()) {
    mismatch_.measure(comparison_, expectation_);
  }
}

// Keys or a tap close to one microphone are louder there, but they also arrive there first.
bool Monitor::is_near_other_source(int channel) const {
  return expectation_.directed && !expectation_.may_be_close && timing_.from_elsewhere() &&
         comparison_.arrival().lead(channel) > 0.5F * expectation_.travel_time.value_or(0) &&
         !expectation_.two_sided;
}

// Whether this channel has the same sound as the other, only less of it.
void Monitor::weigh_level(int index, const Symptoms& own, const Symptoms& other) {
  Channel& channel = channels_[index];
  // Directivity can explain the difference in the bass, which is all that a covered capsule still shares.
  const bool shared_bass = expectation_.two_sided && comparison_.bands()[1].coherence > 1.4F * coherent;
  const bool same_sound =
      (other.shared_bands > 0 || shared_bass) && other.shared_bands + other.private_bands > 1;
  const auto weigh = [&](Suspicion& suspicion, float excess_db, float onset_seconds) {
    if (channel.flat || (other.masked_bands > 0 && other.shared_bands == 0)) {
      suspicion.weigh(within(-0.2F));
    } else if (excess_db > imbalanced_db && same_sound) {
      suspicion.weigh(within(onset_seconds));
    } else if (excess_db < balanced_db) {
      // In a pause, a weak microphone may match the other's level with its own noise.
      suspicion.weigh(within(own.movement_db > moving_db ? -0.6F : suspicion ? -5.0F : -4 * onset_seconds));
    }
  };
  weigh(channel.quieter, other.excess_db, 0.15F);
  if (is_close_primary(1 - index)) {
    channel.weak = {};
  } else if (expectation_.may_be_close && index != expectation_.primary && other.excess_db < balanced_db &&
             comparison_.bands()[1].coherence > coherent) {
    // The room is as loud in both, so it is only the talker who is nearer the primary.
    channel.weak.weigh(within(-0.1F));
  } else if (!is_near_other_source(1 - index)) {
    weigh(channel.weak, other.unexplained_db,
          !expectation_.may_be_close || timing_.from_broadside() ? 0.17F : 0.6F);
  }
  // A close talker stands out more in the primary, however low its gain.
  if (channel.weak && index == expectation_.primary) {
    const float lead = channel.liveliness - channels_[1 - index].liveliness;
    const bool clearer = expectation_.may_be_close && lead > 0.2F * channel.liveliness + 0.1F;
    primary_is_clearer_.weigh(within(clearer ? 0.3F : lead < 0 ? -0.3F : -10.0F));
  }
}

// Two real microphones always differ in the treble, however close they are.
void Monitor::weigh_likeness(bool moving) {
  const auto& bands = comparison_.bands();
  float difference = 0;
  for (const Band& band : bands) {
    difference = max(difference, band.audible ? 1 - std::abs(band.correlation) : 0);
  }
  const bool treble = bands[2].audible || bands[3].audible || bands[4].audible;
  const float treble_difference = 1 - max(std::abs(bands[3].correlation), std::abs(bands[4].correlation));
  if (treble &&
      (difference < 2e-4F || (expectation_.two_sided && bands[4].audible && treble_difference < 1e-3F))) {
    duplicated_.weigh(within(0.09F));
  } else if (1 - std::abs(bands[2].correlation) > 0.004F || comparison_.arrival().strength < 0.5F) {
    duplicated_.weigh(within(moving && treble ? -0.5F : -3.0F));
  }
}

Remedy Monitor::choose_remedy() const {
  const int primary = expectation_.primary;
  const auto without = [primary](int channel) {
    return Remedy{.exchanged = channel == primary, .alone = true};
  };
  for (const auto member : {&Channel::flat, &Channel::deaf, &Channel::hissing, &Channel::crackling,
                            &Channel::windy, &Channel::startling}) {
    for (const int index : {1 - primary, primary}) {
      if (channels_[index].*member) {
        return without(index);
      }
    }
  }
  if (duplicated_) {
    return without(channels_[primary].weak ? primary : 1 - primary);
  }
  for (const int index : {0, 1}) {
    const float share = channels_[index].clipped_share;
    if (share > heavy_clipping && share > 8 * channels_[1 - index].clipped_share &&
        !is_close_primary(index)) {
      return without(index);
    }
  }
  // These make the talker look like a sound from elsewhere, so one microphone is the safe choice.
  const bool misleading = timing_.late(0) || timing_.late(1) ||
                          (expectation_.two_sided && duplicated_.growing()) ||
                          channels_[1 - primary].clipped_share > heavy_clipping;
  Remedy remedy{.alone = timing_.inverted().growing() || (misleading && expectation_.directed)};
  if (timing_.swapped()) {
    // A profile describes the microphones the right way round, so exchanging them makes it fit again.
    remedy.exchanged = true;
  } else if (!mismatch_.corrects_all()) {
    for (const int index : {0, 1}) {
      if (channels_[index].weak) {
        return without(primary_is_clearer_ ? 1 - primary : index);
      }
    }
  }
  const float gain = fast_exp2(mismatch_.correction_db() / db_per_doubling);
  remedy.gain = timing_.inverted() ? -gain : gain;
  return remedy;
}

Fault Monitor::choose_fault() const {
  Fault gravest;
  float longest = 0;
  const auto consider = [&](const Suspicion& suspicion, FaultKind kind, int channel) {
    longest = max(longest, suspicion.seconds_held());
    // A graver fault may have been recognised a little later than one of its own symptoms.
    if (suspicion.seconds_held() >= warning_seconds / 2 && (!gravest || kind <= gravest.kind)) {
      gravest = {kind, kind == gravest.kind && channel != gravest.channel ? both_channels : channel};
    }
  };
  consider(duplicated_, FaultKind::duplicated, both_channels);
  consider(timing_.swapped(), FaultKind::weak, expectation_.primary);
  consider(timing_.inverted(), FaultKind::inverted, both_channels);
  for (const int index : {0, 1}) {
    const Channel& channel = channels_[index];
    consider(channel.flat, FaultKind::dead, index);
    consider(channel.deaf, FaultKind::dead, index);
    consider(channel.crackling, FaultKind::crackling, index);
    consider(channel.clipping, FaultKind::clipping, index);
    if (channels_[1 - index].hears) {
      consider(channel.windy, FaultKind::wind, index);
      consider(channel.hissing, channel.windy ? FaultKind::wind : FaultKind::hissing, index);
    }
    consider(channel.weak, FaultKind::weak, index);
    consider(timing_.late(index), FaultKind::late, index);
    consider(channel.offset, FaultKind::offset, index);
  }
  return longest >= warning_seconds ? gravest : Fault{};
}

}  // namespace dualmic::faults
