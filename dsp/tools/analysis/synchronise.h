// Lines up two recordings of one sound, which may be seconds apart; DelayFinder reaches only part of a frame.
// A delay is in samples, and positive if `recording` has the sound later. Only half a minute of each is
// searched.
#pragma once

#include <cstddef>
#include <span>

#include "tools/analysis/audio.h"

namespace dualmic::offline {

// The delay of the strongest path, and of the first strong one: in a room, a reflection can be the stronger.
struct Delay {
  std::ptrdiff_t strongest;
  std::ptrdiff_t first;
};

Delay find_delay(std::span<const float> reference, std::span<const float> recording, int rate);

// How many more samples the recording has for each of the reference's, up to about 2e-4 either way.
double find_clock_drift(std::span<const float> reference, std::span<const float> recording, int rate);

// `count` samples from `start`, with zeros for those that lie outside the signal.
Mono slice(std::span<const float> signal, std::ptrdiff_t start, std::size_t count);

}  // namespace dualmic::offline
