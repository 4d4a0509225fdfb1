#include "tools/simulation/scene.h"

#include <algorithm>

#include "core/fast_math.h"

namespace dualmic::offline {

Stereo Scene::mixture() const {
  Stereo sum = speech;
  sum.add(noise);
  return sum;
}

void Scene::add_noise(const Stereo& source, double snr_db) {
  const double power = source.power(0);
  if (power > 0) {
    noise.add(source, std::sqrt(speech.power(0) / power * power_from_db(-snr_db)));
  }
}

Scene quiet_scene(Stereo speech) {
  Stereo silence{speech.rate, std::vector<float>(speech.samples.size())};
  return {std::move(speech), std::move(silence)};
}

Mono excerpt_from(std::span<const float> recording, std::size_t start, std::size_t frames) {
  Mono result(frames);
  for (std::size_t done = 0, from = start % recording.size(); done < frames; from = 0) {
    const std::size_t count = std::min(frames - done, recording.size() - from);
    std::copy_n(&recording[from], count, &result[done]);
    done += count;
  }
  return result;
}

Mono excerpt(std::span<const float> recording, std::size_t frames, Random& random) {
  return recording.empty() ? Mono(frames) : excerpt_from(recording, random.index(recording.size()), frames);
}

Stereo after_build_up(std::span<const float> signal, const Stereo& response) {
  Stereo heard = convolve(signal, response, signal.size());
  heard.samples.erase(heard.samples.begin(), heard.samples.begin() + std::ssize(response.samples));
  return heard;
}

Stereo point_noise(std::span<const float> recording, const Stereo& response, std::size_t frames,
                   Random& random) {
  return after_build_up(excerpt(recording, frames + response.frames(), random), response);
}

Stereo sensor_noise(int rate, std::size_t frames, Random& random) {
  Stereo noise{rate, std::vector<float>(2 * frames)};
  std::ranges::generate(noise.samples, [&] { return random.normal(); });
  return noise;
}

}  // namespace dualmic::offline
