#include "faults/monitor.h"

#include "faults/thresholds.h"
#include "profile/geometry.h"

namespace dualmic::faults {
namespace {

constexpr int bass_band = 0;
constexpr int delay_band = 1;

constexpr double centre_hz(int band) { return (band_edges_hz.at(band) + band_edges_hz.at(band + 1)) / 2; }

}  // namespace

Monitor::Monitor(const Framing& framing)
    : hop_seconds_(static_cast<float>(framing.hop_seconds())),
      waveforms_{WaveformDetector(framing, 0), WaveformDetector(framing, 1)},
      comparison_(framing) {}

void Monitor::update(const Settings& settings, const Profile& profile) {
  repairs_ = settings.fault_handling == FaultHandling::repair;
  primary_ = settings.primary_channel;
  input_channels_ = settings.input_channels.both();
  two_sided_ = settings.method == Method::back_to_back;
  aimed_ = two_sided_ || voices_kept(settings, !profile.talker.empty()) == mvdr::Voices::aimed;

  double phase = 0;
  if (aimed_ && !two_sided_) {
    const double hz = centre_hz(bass_band);
    phase = std::arg(profile.talker.empty()
                         ? statistics_at(Geometry{settings.mic_spacing, settings.mvdr.direction}, hz).mean
                         : statistics_at(profile.talker, hz).mean);
  }
  // Halfway to the talker's, so that sound from elsewhere does not look inverted either.
  phase /= primary_ == 0 ? 2 : -2;
  bass_phase_ = {static_cast<float>(std::cos(phase)), static_cast<float>(std::sin(phase))};
  const double across = 2 * std::numbers::pi * centre_hz(delay_band) * settings.mic_spacing / speed_of_sound;
  widest_quadrature_ = two_sided_ ? min(static_cast<float>(across), 1) : 1;
  remedy_ = verdict().remedy;
}

void Monitor::observe(const Frame& frame, const Voiced& voiced) {
  if (frame.levels.silent() || frame.padded) {
    return;
  }
  for (const int channel : {0, 1}) {
    waveforms_[channel].observe(frame);
    Symptoms& symptoms = symptoms_[channel];
    symptoms.clipping = thresholds.clipping(symptoms.clipping, waveforms_[channel].clipped_share());
    symptoms.heavily_clipped =
        thresholds.heavy_clipping(symptoms.heavily_clipped, waveforms_[channel].clipped_share());
  }
  if (frame.complete && !has_flat_channel() && comparison_.observe(frame.spectra, voiced)) {
    judge_pair();
    if (comparison_.sound().seconds > thresholds.least_sound_seconds) {
      judge_sound(0);
      judge_sound(1);
      // The room's floor is as loud at both microphones, wherever the talker is.
      if (const float room_db = comparison_.sound().room_db;
          std::abs(room_db - mismatch_db_) > thresholds.gain_step_db) {
        mismatch_db_ = room_db;
      }
    }
  }

  const auto [kind, channel, remedy] = verdict();
  remedy_ = remedy;
  float& seconds = seconds_of_.at(static_cast<std::size_t>(kind));
  seconds = min(seconds + hop_seconds_, thresholds.warning_seconds);
  fault_ = {};
  if (kind != FaultKind::none && seconds == thresholds.warning_seconds) {
    fault_ = {kind, channel == both_channels ? both_channels : input_channels_.at(channel),
              kind == FaultKind::offset || (repairs_ && remedy != Remedy{primary_})};
  }
}

void Monitor::judge_pair() {
  duplicated_ = thresholds.duplicated(duplicated_, comparison_.difference());
  inverted_ = thresholds.inverted(inverted_, (comparison_.correlation(bass_band) * bass_phase_).re);
  late_ = thresholds.late(late_, std::abs(comparison_.correlation(delay_band).im) - widest_quadrature_);
}

void Monitor::judge_sound(int channel) {
  const SoundComparison& sound = comparison_.sound();
  const float sign = channel == 0 ? 1 : -1;
  const float fainter_db = -sign * sound.level_db;
  const float noisier_db = sign * sound.floor_db;
  const float less_sensitive_db = -sign * sound.room_db;
  const float clarity_loss_db = fainter_db + noisier_db;
  const float margin_db = two_sided_ ? thresholds.directivity_db : 0;
  Symptoms& is = symptoms_[channel];
  const float voice_ratio = sound.voiced[channel] / (sound.voiced[1 - channel] + tiny_power);
  is.voiceless =
      thresholds.voiceless(is.voiceless, voice_ratio) && (is.voiceless || std::abs(noisier_db) >= margin_db);
  // A capsule's pattern raises its sound as much as its floor, so it explains no loss of clarity. Without
  // one, the capsules may hear two talkers, whose shares of voice differ.
  const float by_pattern = two_sided_ ? 1 - ramp(clarity_loss_db, 0, thresholds.directivity_db) : 0;
  is.less_voiced =
      thresholds.less_voiced(is.less_voiced, voice_ratio * mix(1, thresholds.talker_voice_ratio, by_pattern));
  is.less_clear = thresholds.less_clear_db(is.less_clear, clarity_loss_db);
  // Where the other channel is merely turned down, so is its noise.
  const Symptoms& other = symptoms_[1 - channel];
  is.noisier = thresholds.noisier_db(is.noisier, noisier_db - by_pattern * margin_db) &&
               !(other.weaker && !other.muffled);
  is.suspect = is.noisier && (is.less_voiced || thresholds.suspect_db(is.suspect, clarity_loss_db));
  is.muffled = thresholds.muffled_db(is.muffled, -sign * sound.tilt_db);
  // A capsule's pattern hardly muffles a voice, so it explains less of one that is muffled.
  is.weaker = thresholds.weaker_db(
      is.weaker, clarity_loss_db > -thresholds.clearer_db - margin_db
                     ? min(fainter_db, less_sensitive_db) - margin_db * (is.muffled ? 0.5F : 1)
                     : 0);
  is.further = thresholds.further_db(is.further, -sign * sound.power_db - max(less_sensitive_db, 0)) &&
               clarity_loss_db > 0;
}

// The secondary is asked first, so that the primary stays where both are as bad.
std::optional<Monitor::Verdict> Monitor::unusable_channel() const {
  const auto first = [this](FaultKind kind, const auto& has) -> std::optional<Verdict> {
    for (const int channel : {1 - primary_, primary_}) {
      if (has(channel, symptoms_[channel])) {
        return Verdict{kind, channel, {.reference = 1 - channel, .alone = true}};
      }
    }
    return std::nullopt;
  };
  for (const std::optional<Verdict>&verdict : {
           first(FaultKind::dead,
                 [this](int channel, const Symptoms&) { return waveforms_[channel].flat_now(); }),
           first(FaultKind::dead,
                 [this](int channel, const Symptoms&) { return waveforms_[channel].flat(); }),
           first(FaultKind::hissing, [](int, const Symptoms& is) { return is.voiceless && is.noisier; }),
           first(FaultKind::dead, [](int, const Symptoms& is) { return is.voiceless; }),
           // Beside a covered microphone any other seems noisy, so this is no reason to go back to that one.
           first(FaultKind::hissing,
                 [this](int channel, const Symptoms& is) {
                   return is.noisier && is.less_voiced && !(remedy_.alone && remedy_.reference == channel);
                 }),
           first(FaultKind::weak,
                 [](int, const Symptoms& is) { return is.weaker && (is.muffled || is.less_clear); }),
           first(FaultKind::clipping,
                 [this](int channel, const Symptoms& is) {
                   return is.heavily_clipped && !symptoms_[1 - channel].less_clear &&
                          waveforms_[channel].clipped_share() >
                              thresholds.clipping_ratio * waveforms_[1 - channel].clipped_share();
                 }),
       }) {
    if (verdict) {
      return verdict;
    }
  }
  return std::nullopt;
}

Monitor::Verdict Monitor::verdict() const {
  if (const std::optional<Verdict> unusable = unusable_channel()) {
    return *unusable;
  }
  if (duplicated_) {
    return {FaultKind::duplicated, both_channels, {.reference = primary_, .alone = true}};
  }
  std::array<float, 2> gains{1, 1};
  gains.at(1 - primary_) = aimed_ && inverted_ ? -1 : 1;
  for (const int channel : {0, 1}) {
    if (symptoms_[channel].weaker) {
      gains.at(channel) *= static_cast<float>(amplitude_from_db(std::abs(mismatch_db_)));
      return {FaultKind::weak, channel, {.reference = primary_, .gains = gains}};
    }
  }
  if (!two_sided_ && symptoms_[primary_].further) {
    // A profile describes the microphones the right way round, so exchanging them makes it fit again.
    return {FaultKind::weak, primary_, {.reference = 1 - primary_, .gains = gains}};
  }
  if (late_) {
    return {FaultKind::late, both_channels, {.reference = primary_, .alone = true}};
  }
  if (aimed_ && inverted_) {
    return {FaultKind::inverted, both_channels, {.reference = primary_, .gains = gains}};
  }
  const auto blamed = [this](FaultKind kind, bool first, bool second) {
    return Verdict{first || second ? kind : FaultKind::none,
                   first == second ? both_channels : (first ? 0 : 1),
                   {primary_}};
  };
  const Verdict clipping = blamed(FaultKind::clipping, symptoms_[0].clipping, symptoms_[1].clipping);
  return clipping.kind != FaultKind::none
             ? clipping
             : blamed(FaultKind::offset, waveforms_[0].offset(), waveforms_[1].offset());
}

}  // namespace dualmic::faults
