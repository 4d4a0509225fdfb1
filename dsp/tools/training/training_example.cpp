#include "tools/training/training_example.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/bins.h"
#include "tools/training/voice_labels.h"

namespace dualmic::training {
namespace {

using mvdr::Voices;
using Role = Voice::Role;

constexpr float unit_bin_power = 1.0F / 16;
// Frame duration and overlap.
constexpr std::array other_framings{std::pair{0.016, 0.5},  std::pair{0.016, 0.5}, std::pair{0.016, 0.5},
                                    std::pair{0.016, 0.5},  std::pair{0.02, 0.5},  std::pair{0.025, 0.75},
                                    std::pair{0.032, 0.75}, std::pair{0.064, 0.75}};

Voices choose_settings(const TrainingScene& scene, TrainingExample& example, Random& random) {
  const SimulatedDevice& device = scene.device;
  const bool back_to_back = device.kind() == SimulatedDevice::Kind::back_to_back;
  Voices mode = Voices::all;
  if (device.has_aim() && random.chance(back_to_back ? 0.88 : 0.8)) {
    mode = Voices::aimed;
    example.settings = device.aimed_settings();
    example.profile = device.profile();
  } else {
    const bool one_microphone = random.chance(0.2);
    example.one_microphone = {0, one_microphone ? INFINITY : 0};
    const bool has_places = device.kind() != SimulatedDevice::Kind::measured;
    const double nearest_chance =
        scene.voices.back().role == Role::bystander ? 0.58 : (scene.voices.size() > 1 ? 0.38 : 0.08);
    mode =
        has_places && random.chance(one_microphone ? 0.06 : nearest_chance) ? Voices::nearest : Voices::all;
  }
  Settings& settings = example.settings;
  settings.mvdr.voices = mode;
  if (random.chance(0.06)) {
    settings.mvdr.rtf_estimator = static_cast<mvdr::RtfEstimatorKind>(1 + random.index(4));
  } else if (random.chance(0.015)) {
    settings.mvdr.noise_estimator = mvdr::NoiseEstimatorKind::mc_spp;
  }
  if (random.chance(0.11)) {
    std::tie(settings.frame_duration, settings.overlap) =
        other_framings.at(random.index(other_framings.size()));
  }
  example.framing = Framing::nearest(rate, settings.frame_duration, settings.overlap);
  return mode;
}

std::vector<MixedVoice> choose_voices(const TrainingScene& scene, Voices mode, bool one_microphone, Span crop,
                                      Random& random) {
  std::vector<MixedVoice> voices;
  for (const Voice& voice : scene.voices) {
    const bool unclear = mode == Voices::aimed && voice.role != Role::user &&
                         scene.device.standing(voice.place) == SimulatedDevice::Standing::unclear;
    double db = 0;
    double chance = 0.96;
    if (voice.role == Role::guest) {
      const double by_distance = 2 * db_from_power(scene.voices[0].place.metres / voice.place.metres);
      db = std::clamp(by_distance * random.uniform(0.4, 1) + random.uniform(-4, 3), -17.0, 6.0);
      chance = 0.85;
    } else if (voice.role == Role::bystander) {
      db = mode == Voices::nearest ? random.uniform(-13, one_microphone ? -7 : 4) : random.uniform(-17, 1.5);
      chance = mode == Voices::all ? 0.2 : 0.85;
    }
    if (unclear || !random.chance(chance)) {
      continue;
    }
    MixedVoice& mixed = voices.emplace_back(MixedVoice{&voice, db});
    for (const Span& turn : voice.turns) {
      if (turn.to > crop.from && turn.from < crop.to) {
        mixed.turns.push_back({std::max(turn.from - crop.from, 0.0), turn.to - crop.from});
      }
    }
  }
  return voices;
}

// Adds `sound` from its frame `start` on. The gain goes from `before` to `after` between two frames.
void add_part(Stereo& sum, const Stereo& sound, std::size_t start, float before, float after, float from = 0,
              float to = 1) {
  float* target = sum.samples.data();
  const float* source = &sound.samples[2 * start];
  const auto count = static_cast<int>(sum.samples.size());
  dispatch([=](auto /*lanes*/) {
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      target[i] += source[i] * mix(before, after, ramp(static_cast<float>(i), 2 * from, 2 * to));
    }
  });
}

void add_voice(const MixedVoice& mixed, const VoiceLabel& label, std::size_t start,
               TrainingExample& example) {
  const auto gain = static_cast<float>(amplitude_from_db(mixed.db));
  add_part(example.mixture, mixed.voice->heard, start, gain, gain);
  for (std::size_t i = 0; i < example.mixture.frames(); ++i) {
    const std::size_t step = i / label_step;
    const float between = static_cast<float>(i % label_step) / label_step;
    const float sample = gain * mixed.voice->early[start + i];
    example.masks.at(i, 0) += sample;
    example.masks.at(i, 1) += sample * mix(label.chosen[step], label.chosen[step + 1], between);
    example.output.at(i, 0) += sample * mix(label.kept[step], label.kept[step + 1], between);
  }
}

double choose_noise_db(std::span<const MixedVoice> voices, Random& random) {
  double db = random.chance(0.83) ? random.uniform(-19, 4) : random.uniform(-45, -19);
  double faintest = 0;
  for (const MixedVoice& mixed : voices) {
    if (mixed.voice->role == Role::guest) {
      faintest = std::min(faintest, mixed.db);
    } else if (mixed.voice->role == Role::bystander && random.chance(0.7)) {
      db -= random.uniform(0, 22);
    }
  }
  return db + faintest * random.uniform(0.5, 1);
}

void add_noise(const TrainingScene& scene, double db, Stereo& mixture, Random& random) {
  const auto frames = static_cast<double>(mixture.frames());
  const auto add = [&](const Stereo& noise, double level_db) {
    auto before = static_cast<float>(amplitude_from_db(level_db));
    float after = before;
    if (random.chance(0.14)) {
      (random.chance(0.75) ? before : after) *= static_cast<float>(random.log_uniform(0.01, 0.5));
    }
    const auto when = static_cast<float>(random.uniform(0.05, 0.85) * frames);
    add_part(mixture, noise, random.index(scene_frames - mixture.frames() + 1), before, after, when,
             when + static_cast<float>(random.log_uniform(0.005, 1) * rate));
  };
  const bool point_leads = random.chance(scene.chatter ? 0.6 : 0.42);
  const double second_db = db - (random.chance(0.2) ? random.uniform(0, 6) : random.uniform(6, 35));
  add(scene.surrounding_noise, point_leads ? second_db : db);
  add(scene.point_noise, point_leads ? db : second_db);
  if (!scene.microphone_noise.samples.empty() && random.chance(0.8)) {
    add(scene.microphone_noise, random.uniform(-25, 5));
  }
  mixture.add(offline::sensor_noise(rate, mixture.frames(), random),
              amplitude_from_db(random.uniform(-70, -33)));
}

// What wiring and cameras do to the second channel. With an aim, these would be faults to repair first.
void alter_second_channel(Stereo& mixture, Random& random) {
  const double kind = random.uniform();
  if (kind > 0.12) {
    return;
  }
  const auto copied = static_cast<float>(kind < 0.04 ? 1 - random.log_uniform(0.0005, 0.2) : 0);
  const auto gain = static_cast<float>(
      kind < 0.04 ? 1 : amplitude_from_db(random.uniform(-14, 10)) * (random.chance(0.3) ? -1 : 1));
  const std::size_t lag = kind > 0.1 ? random.index(24) : 0;
  for (std::size_t i = mixture.frames(); i-- > lag;) {
    mixture.at(i, 1) = mix(gain * mixture.at(i - lag, 1), mixture.at(i, 0), copied);
  }
}

// A gain knob, or a finger, at some moment. Nothing corrects this much, so an aim must still find its talker.
void change_one_gain(TrainingExample& example, Random& random) {
  const auto gain =
      static_cast<float>(amplitude_from_db(random.uniform(5, 15) * (random.chance(0.75) ? -1 : 1)));
  const int channel = random.chance(0.5) ? 0 : 1;
  const std::size_t frames = example.mixture.frames();
  for (std::size_t i = random.chance(0.3) ? 0 : random.index(frames); i < frames; ++i) {
    example.mixture.at(i, channel) *= gain;
    if (channel == 0) {
      example.masks.at(i, 0) *= gain;
      example.masks.at(i, 1) *= gain;
      example.output.at(i, 0) *= gain;
    }
  }
}

// What a lower sample rate leaves.
void limit_bandwidth(std::initializer_list<Stereo*> sounds, Random& random) {
  constexpr int reach = 48;
  const double cutoff = (random.chance(0.5) ? 3800 : random.uniform(3400, 7600)) * 2 / rate;
  Stereo low_pass{rate, {}};
  for (int i = -reach; i < reach; ++i) {
    const double x = std::numbers::pi * (i + 0.5);
    const double tap = std::sin(cutoff * x) / x * std::pow(std::cos(x / (2 * reach)), 4);
    low_pass.samples.insert(low_pass.samples.end(), {static_cast<float>(tap), 0});
  }
  for (Stereo* sound : sounds) {
    for (const int channel : {0, 1}) {
      const Stereo limited = offline::convolve(sound->channel(channel), low_pass, sound->frames());
      for (std::size_t i = 0; i < sound->frames(); ++i) {
        sound->at(i, channel) = limited.at(i, 0);
      }
    }
  }
}

}  // namespace

TrainingExample::TrainingExample(const TrainingScene& scene, Random& random) {
  const Voices mode = choose_settings(scene, *this, random);
  const std::size_t chunk = static_cast<std::size_t>(chunk_frames) * framing.hop;
  const std::size_t most = std::min<std::size_t>((scene_frames - framing.size) / chunk, 10);
  chunks = static_cast<int>(random.chance(0.55) ? most : 2 + random.index(most - 2));
  const std::size_t frames = chunks * chunk + framing.size;
  const std::size_t start = random.chance(0.6) ? 0 : random.index(scene_frames - frames + 1);
  mixture = masks = output = {rate, Mono(2 * frames)};

  const Span crop{static_cast<double>(start) / rate, static_cast<double>(start + frames) / rate};
  const std::vector<MixedVoice> voices = choose_voices(scene, mode, one_microphone.to > 0, crop, random);
  // A fault takes the second microphone away, or gives it back. One alone can keep only every voice.
  const bool keeps_all = mode == Voices::all ||
                         (voices.size() == 1 &&
                          scene.device.standing(voices[0].voice->place) == SimulatedDevice::Standing::inside);
  if (keeps_all && one_microphone.to == 0 && random.chance(mode == Voices::all ? 0.04 : 0.14)) {
    const double from = random.chance(0.25) ? 0 : random.log_uniform(0.05, crop.to - crop.from);
    one_microphone = {from, from > 0 && random.chance(0.6) ? INFINITY : from + random.log_uniform(0.1, 5)};
  }
  for (const MixedVoice& voice : voices) {
    add_voice(voice, label_voice(voice, voices, mode, scene.device, frames / label_step + 2), start, *this);
  }
  add_noise(scene, choose_noise_db(voices, random), mixture, random);
  scene.device.record(mixture, random);
  if (mode != Voices::aimed) {
    alter_second_channel(mixture, random);
  } else if (scene.device.kind() != SimulatedDevice::Kind::close_talk && random.chance(0.16)) {
    change_one_gain(*this, random);
  }
  const auto ceiling = static_cast<float>(random.chance(0.03) ? random.uniform(2, 6) : 1000);
  for (Stereo* sound : {&mixture, &masks, &output}) {
    float* samples = sound->samples.data();
#pragma omp simd
    for (std::size_t i = 0; i < 2 * frames; ++i) {
      samples[i] = unit_bin_power * clamp(samples[i], -ceiling, ceiling);
    }
  }
  if (random.chance(0.07)) {
    limit_bandwidth({&mixture, &masks, &output}, random);
  }
}

}  // namespace dualmic::training
