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

Mono excerpt(std::span<const float> recording, std::size_t frames, Random& random) {
  Mono result(frames);
  if (recording.empty()) {
    return result;
  }
  std::size_t from = random.index(recording.size());
  for (std::size_t done = 0; done < frames; from = 0) {
    const std::size_t count = std::min(frames - done, recording.size() - from);
    std::copy_n(&recording[from], count, &result[done]);
    done += count;
  }
  return result;
}

Stereo point_noise(std::span<const float> recording, const Stereo& response, std::size_t frames,
                   Random& random) {
  const std::size_t build_up = response.frames();
  Stereo heard = convolve(excerpt(recording, frames + build_up, random), response, frames + build_up);
  heard.samples.erase(heard.samples.begin(), heard.samples.begin() + std::ssize(response.samples));
  return heard;
}

Stereo diffuse_noise(std::span<const float> recording, const Device& device, int rate, std::size_t frames,
                     Random& random, int excerpts) {
  Stereo sum{rate, std::vector<float>(2 * frames)};
  for (int i = 0; i < excerpts; ++i) {
    sum.add(point_noise(recording, diffuse_response(device, rate, random), frames, random));
  }
  return sum;
}

Stereo sensor_noise(int rate, std::size_t frames, Random& random) {
  Stereo noise{rate, std::vector<float>(2 * frames)};
  std::ranges::generate(noise.samples, [&] { return random.normal(); });
  return noise;
}

}  // namespace dualmic::offline
