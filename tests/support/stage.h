// A room in which people take turns, and what is left of each turn in an output.
#pragma once

#include <numeric>

#include "support/scene_edits.h"

namespace dualmic::test {

struct Interval {
  double from, to;  // seconds
};

// A vowel at a steady pitch, with a little vibrato.
inline offline::Mono sung_note(double hz, double seconds,
                               std::array<double, 3> formants = {650, 1100, 2700}) {
  constexpr double rate = 16000;
  offline::Mono note(static_cast<std::size_t>(seconds * rate));
  for (int harmonic = 1; harmonic * hz < 5000; ++harmonic) {
    double gain = 1.0 / harmonic;
    for (const double formant : formants) {
      gain /= std::hypot(1 - std::pow(harmonic * hz / formant, 2), 0.15 * harmonic * hz / formant);
    }
    for (std::size_t i = 0; i < note.size(); ++i) {
      const double time = static_cast<double>(i) / rate;
      const double cycles = hz * (time + 0.0003 * std::sin(33 * time) + 0.001 * std::sin(4 * time));
      note[i] += static_cast<float>(gain * std::min(20 * time, 1.0) * std::sin(2 * G_PI * harmonic * cycles));
    }
  }
  return note;
}

// Polack's model of a room, at 16 kHz: the direct sound, then decaying noise, which is as strong from 0.9 m.
// The microphones share that noise only at waves much longer than their spacing.
inline offline::Stereo statistical_response(double spacing, offline::Place place, double t60,
                                            offline::Random& random) {
  constexpr double rate = 16000;
  constexpr double lead = 32;
  offline::Stereo response{16000, offline::Mono(2 * static_cast<std::size_t>(t60 * rate))};
  const double decay = 3 * std::numbers::ln10 / (t60 * rate);
  const float corner = smoothing(1 / rate, spacing / (2 * speed_of_sound));
  float shared = 0;
  std::array<float, 2> low{};
  for (std::size_t i = 0; i < response.frames(); ++i) {
    const double since = static_cast<double>(i) - lead;
    const double tail = since < 48 ? 0 : place.metres / 0.9 * std::sqrt(2 * decay) * std::exp(-decay * since);
    shared = mix(shared, random.normal(), corner);
    for (const int channel : {0, 1}) {
      const double x =
          since + (0.5 - channel) * spacing * std::cos(radians(place.degrees)) / speed_of_sound * rate + 1e-6;
      const double direct = std::abs(x) < 24 ? std::sin(G_PI * x) / (G_PI * x) * std::cos(G_PI * x / 48) : 0;
      const float own = random.normal();
      low.at(channel) = mix(low.at(channel), own, corner);
      response.at(i, channel) = static_cast<float>(direct + tail * (shared + own - low.at(channel)));
    }
  }
  return response;
}

// At 16 kHz. Levels are against a talker half a metre away.
class Stage {
public:
  Stage(double seconds, int seed, const offline::Device& device = offline::Device::omnis(0.07),
        double noise_db = -25, double t60 = 0.3)
      : random_(seed),
        device_(device),
        room_(offline::Room::random(t60, random_)),
        scene_(offline::quiet_scene({rate, offline::Mono(2 * frame_at(seconds))})),
        early_(scene_.speech) {
    const std::size_t frames = early_.frames();
    const offline::Stereo noise =
        diffuse_noise(offline::steady_noise(300, rate, frames, random_), device, rate, frames, random_, 2);
    scene_.noise.add(noise, speech_level * amplitude_from_db(noise_db) / std::sqrt(noise.power(0)));
    scene_.noise.add(offline::sensor_noise(rate, frames, random_), speech_level * amplitude_from_db(-55));
  }

  // From now on, voices are heard in a room of a kind that the network was not trained in.
  void use_statistical_room() { statistical_ = true; }

  Interval say(offline::Mono sound, offline::Place place, double at, double db = 0) {
    const double seconds = static_cast<double>(sound.size()) / rate;
    const double gain = speech_level * amplitude_from_db(db) * 0.5 / place.metres /
                        std::sqrt(offline::energy(sound) / seconds / rate);
    sound.insert(sound.begin(), frame_at(at), 0);
    offline::Stereo response = statistical_ ? statistical_response(device_.spacing, place, room_.t60, random_)
                                            : point_response(device_, room_, place, rate, random_);
    scene_.speech.add(convolve(sound, response, early_.frames()), gain);
    response.samples.resize(2 * frame_at(0.05));
    early_.add(convolve(sound, response, early_.frames()), gain);
    return {at, at + seconds};
  }

  // A steady hiss from one place.
  void hiss(offline::Place place, double db) {
    const std::size_t frames = early_.frames();
    const offline::Stereo noise =
        point_noise(offline::steady_noise(1500, rate, frames, random_),
                    point_response(device_, room_, place, rate, random_), frames, random_);
    scene_.noise.add(noise, speech_level * amplitude_from_db(db) / std::sqrt(noise.power(0)));
  }

  const offline::Scene& scene() const { return scene_; }
  offline::Mono early() const { return early_.channel(0); }
  offline::Stereo mixture() const { return scene_.mixture(); }

  // How much of the voices' direct sound and first reflections the output holds.
  double kept_db(const offline::Mono& output, Interval when) const {
    const offline::Mono wanted = part(early(), when);
    const double shared = std::inner_product(wanted.begin(), wanted.end(), part(output, when).begin(), 0.0);
    return 2 * db_from_power(std::abs(shared) / offline::energy(wanted));
  }

  // What the output gains on the primary microphone, in SI-SDR against the early sound.
  double gain_db(const offline::Mono& output) const {
    return offline::si_sdr(early(), output) - offline::si_sdr(early(), mixture().channel(0));
  }

  // The output's level against the primary microphone's.
  double left_db(const offline::Mono& output, Interval when) const {
    return db_from_power(offline::energy(part(output, when)) /
                         offline::energy(part(mixture().channel(0), when)));
  }

private:
  static constexpr int rate = 16000;

  static std::size_t frame_at(double seconds) { return static_cast<std::size_t>(seconds * rate); }
  static offline::Mono part(const offline::Mono& sound, Interval when) {
    return {sound.data() + frame_at(when.from), sound.data() + std::min(frame_at(when.to), sound.size())};
  }

  offline::Random random_;
  offline::Device device_;
  offline::Room room_;
  offline::Scene scene_;
  offline::Stereo early_;
  bool statistical_ = false;
};

}  // namespace dualmic::test
