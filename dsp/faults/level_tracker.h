#pragma once

#include <array>
#include <numeric>

#include "core/fast_math.h"

namespace dualmic::faults {

// Where speech is strong, and every rate has sound.
inline constexpr std::array band_edges_hz{120.0, 400.0, 1100.0, 2200.0, 3600.0};
inline constexpr int band_count = band_edges_hz.size() - 1;
using BandValues = std::array<float, band_count>;

// The least of a level over the last one to two blocks of time.
class RunningMinimum {
public:
  // Returns the minimum.
  float add(float value, float step_seconds, float block_seconds);

private:
  float seconds_ = 0;
  float now_ = INFINITY;
  float before_ = INFINITY;
};

// The level of one channel, and the floor under it.
class LevelTracker {
public:
  // `step_seconds` have passed since the last call.
  void observe(const BandValues& power, float step_seconds);

  // Means over the bands.
  float level_db() const { return level_db_; }
  float floor_db() const { return floor_db_; }  // rises quickly with noise, but also in long words
  float room_db() const { return room_db_; }    // the floor over seconds, which speech does not raise
  // Of all bands together, in which the loudest decides.
  float power_db() const { return fast_db(std::accumulate(smoothed_.begin(), smoothed_.end(), 0.0F)); }
  // The highest band's level over the lowest one's.
  float tilt_db() const { return fast_db(smoothed_.back() / smoothed_.front()); }
  // From 0 to 1: whether something stands above the floor.
  float active() const { return active_; }

private:
  BandValues smoothed_{};
  std::array<RunningMinimum, band_count> recent_, lasting_;
  float level_db_ = 0;
  float floor_db_ = 0;
  float room_db_ = 0;
  float active_ = 0;
};

}  // namespace dualmic::faults
