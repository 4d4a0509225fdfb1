// Typical devices, and noises that need no recording.
#pragma once

#include <array>

#include "tools/simulation/acoustics.h"

namespace dualmic::offline {

struct Setup {
  const char* name;
  Device device;
  Place talker;
  Place interferer;
};

inline constexpr std::array setups{
    Setup{"close-talk", Device::omnis(0.12), {20, 0.1}, {110, 1.5}},
    Setup{"far-talk", Device::omnis(0.13), {105, 0.35}, {30, 1.5}},
    Setup{"laptop", Device::omnis(0.07), {90, 0.55}, {25, 1.5}},
    Setup{"narrow", Device::omnis(0.02), {60, 0.35}, {150, 1.5}},
    Setup{"back-to-back", Device::back_to_back(), {0, 0.7}, {180, 1.5}},
};

// Flat up to `corner_hz`, then falling by 6 dB an octave, as fans and traffic do.
Mono steady_noise(double corner_hz, int rate, std::size_t frames, Random& random);

// Several excerpts of a speech recording at once, played backwards so that none repeats the talker's words.
Mono babble(std::span<const float> speech, std::size_t frames, Random& random);

}  // namespace dualmic::offline
