#include "tools/simulation/setups.h"

#include <algorithm>
#include <functional>
#include <numbers>

#include "core/fast_math.h"
#include "tools/simulation/scene.h"

namespace dualmic::offline {

Mono steady_noise(double corner_hz, int rate, std::size_t frames, Random& random) {
  const float step = smoothing(1.0 / rate, 1 / (2 * std::numbers::pi * corner_hz));
  Mono noise(frames);
  float level = 0;
  std::ranges::generate(noise, [&] { return level = mix(level, random.normal(), step); });
  return noise;
}

Mono babble(std::span<const float> speech, std::size_t frames, Random& random) {
  constexpr int voices = 6;
  Mono sum(frames);
  for (int voice = 0; voice < voices; ++voice) {
    std::ranges::transform(sum, excerpt(speech, frames, random), sum.begin(), std::plus{});
  }
  std::ranges::reverse(sum);
  return sum;
}

}  // namespace dualmic::offline
