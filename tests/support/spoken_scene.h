#pragma once

#include "settings/find_named.h"
#include "settings/settings.h"
#include "support/speech.h"
#include "tools/simulation/scene.h"
#include "tools/simulation/setups.h"

namespace dualmic::test {

inline constexpr double speech_level = 0.03;  // RMS

// Several excerpts of a recording, arriving from all directions.
inline offline::Stereo diffuse_noise(std::span<const float> recording, const offline::Device& device,
                                     int rate, std::size_t frames, offline::Random& random,
                                     int excerpts = 4) {
  offline::Stereo sum{rate, offline::Mono(2 * frames)};
  for (int i = 0; i < excerpts; ++i) {
    sum.add(point_noise(recording, diffuse_response(device, rate, random), frames, random));
  }
  return sum;
}

struct Setting {
  offline::Device device = offline::Device::omnis(0.07);
  offline::Place place{90, 0.5};
  double snr_db = 20;
  int rate = 16000;
  int seed = 1;
  double seconds = 7;
  double t60 = 0.25;
};

// Real speech in a room, in steady noise from all round.
inline offline::Scene spoken_scene(const Setting& setting) {
  const int rate = setting.rate;
  const auto frames = static_cast<std::size_t>(setting.seconds * rate);
  offline::Mono speech;
  for (int index = setting.seed - 1; speech.size() < frames; ++index) {
    const offline::Mono more = sentence(index, rate);
    speech.insert(speech.end(), more.begin(), more.end());
  }
  offline::Random random(setting.seed);
  const auto room =
      setting.t60 > 0 ? offline::Room::random(setting.t60, random) : offline::Room::free_field();
  offline::Scene scene = offline::quiet_scene(
      convolve(speech, point_response(setting.device, room, setting.place, rate, random), frames));
  scene.speech.scale(speech_level / std::sqrt(scene.speech.power(0)));
  const offline::Mono noise = offline::steady_noise(500, rate, 2 * frames, random);
  scene.add_noise(diffuse_noise(noise, setting.device, rate, frames, random, 3), setting.snr_db);
  scene.add_noise(offline::sensor_noise(rate, frames, random), setting.snr_db + 30);
  return scene;
}

// The same, on a device that suits the method.
inline offline::Scene spoken_scene(Method method, int rate, double seconds, double snr_db = 5,
                                   double t60 = 0.25) {
  const auto& setup =
      find_named(offline::setups, method == Method::mvdr ? "laptop" : "back-to-back", "setup");
  return spoken_scene({setup.device, setup.talker, snr_db, rate, 1, seconds, t60});
}

}  // namespace dualmic::test
