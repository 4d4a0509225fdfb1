#include "tools/training/lesson.h"

#include <algorithm>

#include "core/fast_math.h"

namespace dualmic::training {
namespace {

using offline::convolve;
using offline::Place;

// Scales by `inside` from `from` to `to` seconds and by `outside` elsewhere, with fades inside the span.
void gate(Stereo& sound, double from, double to, double fade, float inside = 1, float outside = 0) {
  for (std::size_t i = 0; i < sound.frames(); ++i) {
    const double time = static_cast<double>(i) * (1.0 / rate);
    const float share = clamp(static_cast<float>(std::min(time - from, to - time) * (1 / fade)), 0, 1);
    sound.at(i, 0) *= mix(outside, inside, share);
    sound.at(i, 1) *= mix(outside, inside, share);
  }
}

Stereo at_level(Stereo sound, double db) {
  sound.scale(amplitude_from_db(db) / std::sqrt(sound.power(0) + tiny_power));
  return sound;
}

class LessonBuilder {
public:
  LessonBuilder(const Rig& rig, const Sources& sources, std::size_t frames, Random& random)
      : rig_(rig),
        sources_(sources),
        frames_(frames),
        seconds_(static_cast<double>(frames) / rate),
        random_(random),
        room_(rig.room(random)),
        wrong_prior_(rig.prior_given() && rig.device().spacing > 0.04 && random.chance(0.1)),
        place_(rig.talker_place(random.chance(rig.prior_given() ? 0.18 : 0.27), random)),
        wanted_{rate, Mono(2 * frames)},
        other_voices_(wanted_),
        noise_(wanted_) {}

  Lesson build() {
    if (wrong_prior_) {
      place_ = {rig_.other_place(place_, true, random_).degrees, random_.uniform(0.4, 1.5)};
    }
    add_talker();
    const double snr = random_.chance(0.82) ? random_.uniform(-4, 19) : random_.uniform(19, 45);
    const double kind = random_.uniform(0, wrong_prior_ ? 0.59 : 1);
    double background_snr = snr + random_.uniform(5, 30);
    if (kind < 0.33) {
      background_snr = snr;
    } else if (kind < 0.59) {
      add_point_noise(snr);
    } else if (kind < 0.88) {
      add_other_voice(snr);
    } else {
      add_conversation();
      background_snr = snr + 5;
    }
    add_background(background_snr, kind < 0.33 && random_.chance(0.27));
    add_microphone_noise();
    if (wrong_prior_) {
      other_voices_.add(wanted_);
      wanted_.scale(0);
    }
    return finish();
  }

private:
  // One speaker, heard from `from` to `to` seconds.
  Stereo voice(Place place, double from, double to, bool moves = false) {
    Mono speech = sources_.speech(frames_, random_);
    const std::size_t start = std::min(samples_in(from), frames_);
    speech.insert(speech.begin(), start, 0);
    speech.resize(samples_in(std::min(to, seconds_)));
    constexpr std::size_t fade = samples_in(0.02);
    for (std::size_t i = 0; i < fade && start > 0 && start + fade < speech.size(); ++i) {
      speech[start + i] *= static_cast<float>(i) / fade;
      speech[speech.size() - 1 - i] *= static_cast<float>(i) / fade;
    }
    const Random colouring(random_.index(1U << 30U));
    const auto heard_at = [&](Place where) {
      Stereo response = rig_.response(room_, where, random_);
      Random same = colouring;
      const double power = response.power(0);
      colour(response, same.uniform(0, 9), same);
      response.scale(std::sqrt(power / response.power(0)));
      return convolve(speech, response, frames_);
    };
    Stereo heard = heard_at(place);
    if (moves) {
      Place next = rig_.talker_place(false, random_);
      next.degrees += rig_.prior_given() ? 0 : random_.uniform(-60, 60);
      Stereo moved = heard_at(next);
      const double when = random_.uniform(1, seconds_ - 1);
      const double takes = random_.uniform(0.1, 2);
      gate(moved, when, INFINITY, takes);
      gate(heard, when, INFINITY, takes, 0, 1);
      heard.add(moved);
    }
    const double speaking = (std::min(to, seconds_) - from) / seconds_;
    return at_level(std::move(heard), db_from_power(speaking));
  }

  void add_talker() {
    const double start = random_.uniform();
    start_ =
        start < 0.3 ? 0 : (start < 0.85 ? random_.uniform(0.1, 1.5) : random_.uniform(1.5, seconds_ - 2));
    end_ =
        random_.chance(0.14) ? random_.uniform(start_ + 1, std::max(start_ + 1.5, seconds_ - 3)) : INFINITY;
    wanted_ = voice(place_, start_, end_, !wrong_prior_ && random_.chance(0.15));
  }

  void add_point_noise(double snr) {
    const bool beside_talker = random_.chance(0.12);
    const Place place = beside_talker ? Place{place_.degrees, place_.metres * random_.uniform(1, 2.5)}
                                      : rig_.other_place(place_, random_.chance(0.5), random_);
    Stereo response = rig_.response(room_, place, random_);
    colour(response, random_.uniform(0, 12), random_);
    const Mono sound = sources_.noise(frames_ + response.frames(), random_);
    add_noise(offline::point_noise(sound, response, frames_, random_), snr);
  }

  // With no prior to rule it out, another voice is wanted until the talker starts and soon after they stop.
  void add_other_voice(double snr) {
    const bool narrow = rig_.device().spacing < 0.04;
    const bool apart = random_.chance(narrow ? 0.5 : 0.88) || rig_.settings().method == Method::back_to_back;
    const bool ruled_out = apart && rig_.prior_given();
    Stereo other = voice(rig_.other_place(place_, apart, random_), 0, INFINITY);
    other.scale(amplitude_from_db(-snr));
    if (!ruled_out) {
      // The closer the two are in level, the less sure anyone can be, and the more of both is kept.
      const bool obvious = place_.metres < 0.25 && !rig_.one_microphone();
      const float unsure =
          obvious ? 0 : clamp(static_cast<float>((rig_.one_microphone() ? 10 : 5) - snr) / 6, 0, 1);
      Stereo kept = other;
      gate(kept, start_ > 0 ? start_ : -1, end_ + 2, 0.3, unsure, 1);
      wanted_.add(kept);
      other.add(kept, -1);
    }
    other_voices_ = std::move(other);
  }

  // A second talker, as near as the first, takes a turn.
  void add_conversation() {
    const double from = random_.uniform(1, seconds_ - 2);
    const double to = from + random_.uniform(1, 6);
    gate(wanted_, from - 0.1, to + 0.1, 0.1, 0, 1);
    const bool ruled_out = rig_.prior_given() && random_.chance(0.6);
    Place place = ruled_out ? rig_.other_place(place_, true, random_) : rig_.talker_place(false, random_);
    if (!rig_.prior_given()) {
      place = {random_.uniform(0, 180), std::max(0.3, place_.metres * random_.log_uniform(0.6, 2.5))};
    }
    (ruled_out ? other_voices_ : wanted_)
        .add(voice(place, from, to), amplitude_from_db(random_.uniform(-12, 6)));
  }

  void add_background(double snr, bool babble) {
    Stereo sum{rate, Mono(2 * frames_)};
    const std::size_t length = frames_ + samples_in(0.5);
    const Mono sound = babble ? Mono{} : sources_.noise(length, random_);
    const Random colouring(random_.index(1U << 30U));
    for (std::size_t parts = babble ? 4 + random_.index(5) : (snr > 20 ? 2 : 1 + random_.index(4)); parts > 0;
         --parts) {
      Stereo response = offline::diffuse_response(rig_.device(), rate, random_);
      Random same = colouring;
      colour(response, same.uniform(0, 12), same);
      sum.add(offline::point_noise(babble ? sources_.speech(length, random_) : sound, response, frames_,
                                   random_));
    }
    add_noise(std::move(sum), snr);
  }

  void add_noise(Stereo sound, double snr) {
    sound = at_level(std::move(sound), -snr);
    if (random_.chance(0.12)) {
      const auto faint = static_cast<float>(random_.log_uniform(0.02, 0.5));
      const bool rises = random_.chance(0.7);
      gate(sound, random_.uniform(0.5, seconds_ - 1), INFINITY, random_.log_uniform(0.005, 1),
           rises ? 1 : faint, rises ? faint : 1);
    }
    noise_.add(sound);
  }

  void add_microphone_noise() {
    noise_.add(offline::sensor_noise(rate, frames_, random_), amplitude_from_db(random_.uniform(-70, -32)));
    if (random_.chance(0.05)) {
      for (const int channel : {0, 1}) {
        const Mono gusts = wind(frames_, random_);
        const auto gain = static_cast<float>(random_.log_uniform(0.02, 1));
        for (std::size_t i = 0; i < frames_; ++i) {
          noise_.at(i, channel) += gain * gusts[i];
        }
      }
    }
    if (random_.chance(0.04)) {  // electrical interference is the same in both channels
      add_noise(convolve(sources_.noise(frames_, random_), {rate, {1, 1}}, frames_), random_.uniform(0, 25));
    }
  }

  // What a lower sample rate leaves.
  void limit_bandwidth(std::initializer_list<Stereo*> sounds) {
    constexpr int reach = 48;
    const double cutoff = (random_.chance(0.5) ? 3800 : random_.uniform(3400, 7600)) * 2 / rate;
    Stereo low_pass{rate, {}};
    for (int i = -reach; i < reach; ++i) {
      const double x = std::numbers::pi * (i + 0.5);
      const double tap = std::sin(cutoff * x) / x * std::pow(std::cos(x / (2 * reach)), 4);
      low_pass.samples.insert(low_pass.samples.end(), {static_cast<float>(tap), 0});
    }
    for (Stereo* sound : sounds) {
      for (const int channel : {0, 1}) {
        const Stereo limited = convolve(sound->channel(channel), low_pass, frames_);
        for (std::size_t i = 0; i < frames_; ++i) {
          sound->at(i, channel) = limited.at(i, 0);
        }
      }
    }
  }

  Lesson finish() {
    Lesson lesson{wanted_, wanted_};
    lesson.mixture.add(other_voices_);
    for (std::size_t i = 0; i < frames_; ++i) {
      lesson.targets.at(i, 1) = lesson.mixture.at(i, 0);
    }
    lesson.mixture.add(noise_);
    rig_.record(lesson.mixture, random_);
    if (random_.chance(0.03)) {
      const auto ceiling = static_cast<float>(random_.uniform(1.5, 5));
      for (Stereo* sound : {&lesson.mixture, &lesson.targets}) {
        for (float& sample : sound->samples) {
          sample = clamp(sample, -ceiling, ceiling);
        }
      }
    }
    if (random_.chance(0.08)) {
      limit_bandwidth({&lesson.mixture, &lesson.targets});
    }
    return lesson;
  }

  const Rig& rig_;
  const Sources& sources_;
  std::size_t frames_;
  double seconds_;
  Random& random_;
  offline::Room room_;
  bool wrong_prior_;  // nobody is where the prior says; only the voice output keeps the talker
  Place place_;
  double start_ = 0;
  double end_ = 0;
  Stereo wanted_, other_voices_, noise_;
};

}  // namespace

Lesson make_lesson(const Rig& rig, const Sources& sources, std::size_t frames, Random& random) {
  return LessonBuilder(rig, sources, frames, random).build();
}

}  // namespace dualmic::training
