// Speech at a laptop, and levels of what a program makes of it.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/fast_math.h"
#include "support/spoken_scene.h"
#include "tools/analysis/metrics.h"
#include "tools/cli/media/audio_file.h"
#include "tools/simulation/scene.h"
#include "tools/simulation/setups.h"
#include "user.h"

namespace dualmic::test {

using offline::Device;
using offline::Mono;
using offline::Place;
using offline::Stereo;

inline constexpr Device laptop = Device::omnis(0.07);

inline Outcome succeed(const Words& words) {
  Outcome outcome = Process(words).wait();
  if (outcome.status != 0) {
    g_error("%s failed: %s", words[0].c_str(), outcome.err.c_str());
  }
  return outcome;
}

inline std::span<const float> between(const Mono& signal, int rate, double from, double to) {
  g_assert_cmpuint(std::lround(to * rate), <=, signal.size());
  return {signal.begin() + std::lround(from * rate), signal.begin() + std::lround(to * rate)};
}

inline double level_db(std::span<const float> signal) {
  return db_from_power(offline::energy(signal) / static_cast<double>(signal.size()));
}

// Copies the first `seconds` of the words in a speech file to `from` seconds into a track.
inline void say(Mono& track, int rate, int file, double from, double seconds) {
  const Mono speech = tool::read_mono(speech_files()[file], rate).samples;
  std::ranges::copy(between(speech, rate, 0.3, 0.3 + seconds), track.begin() + std::lround(from * rate));
}

inline Stereo heard(const Mono& track, int rate, const Device& device, Place place) {
  offline::Random random(1);
  return offline::convolve(track, offline::point_response(device, {}, place, rate, random), track.size());
}

// Six seconds at 16 kHz, with speech from 2 to 4.5 s.
inline offline::Scene noisy_talk() {
  Mono track(6 * 16000);
  say(track, 16000, 0, 2, 2.5);
  offline::Scene scene = offline::quiet_scene(heard(track, 16000, laptop, {90, 0.5}));
  offline::Random random(2);
  const Mono fan = offline::steady_noise(400, 16000, 2 * track.size(), random);
  scene.add_noise(diffuse_noise(fan, laptop, 16000, track.size(), random), 5);
  return scene;
}

}  // namespace dualmic::test
