#pragma once

#include "offline/simulation/scene.h"
#include "offline/simulation/setups.h"
#include "settings/find_named.h"
#include "settings/settings.h"
#include "support/speech.h"

namespace dualmic::test {

// Real speech in a room, in steady noise from all round, on a device that suits the method.
inline offline::Scene spoken_scene(Method method, int rate, double seconds, double snr_db = 5,
                                   double t60 = 0.25) {
  const auto frames = static_cast<std::size_t>(seconds * rate);
  offline::Mono speech;
  for (int index = 0; speech.size() < frames; ++index) {
    const offline::Mono more = sentence(index, rate);
    speech.insert(speech.end(), more.begin(), more.end());
  }
  const auto& setup =
      find_named(offline::setups, method == Method::mvdr ? "laptop" : "back-to-back", "setup");
  offline::Random random(1);
  const auto room = t60 > 0 ? offline::Room::random(t60, random) : offline::Room::free_field();
  offline::Scene scene = offline::quiet_scene(
      convolve(speech, point_response(setup.device, room, setup.talker, rate, random), frames));
  scene.speech.scale(0.03 / std::sqrt(scene.speech.power(0)));
  const offline::Mono noise = offline::steady_noise(500, rate, 2 * frames, random);
  scene.add_noise(diffuse_noise(noise, setup.device, rate, frames, random, 3), snr_db);
  scene.add_noise(offline::sensor_noise(rate, frames, random), snr_db + 30);
  return scene;
}

}  // namespace dualmic::test
