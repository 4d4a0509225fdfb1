#pragma once

#include <numbers>

#include "core/fast_math.h"

namespace dualmic::backtoback {

template <class T>
struct Sides {
  T& of(bool is_front) { return is_front ? front : rear; }
  const T& of(bool is_front) const { return is_front ? front : rear; }

  T front;
  T rear;
};

// In dB, from powers.
inline float level_difference(float front, float rear) {
  return fast_db((front + tiny_power) / (rear + tiny_power));
}

// The radians by which the rear microphone lags for a source straight ahead.
constexpr double phase_across(double spacing, double hz) {
  return 2 * std::numbers::pi * hz * spacing / speed_of_sound;
}

}  // namespace dualmic::backtoback
