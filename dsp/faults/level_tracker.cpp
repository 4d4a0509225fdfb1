#include "faults/level_tracker.h"

#include <utility>

#include "faults/thresholds.h"

namespace dualmic::faults {
namespace {

constexpr float level_share = 0.5F;

}  // namespace

float RunningMinimum::add(float value, float step_seconds, float block_seconds) {
  seconds_ += step_seconds;
  if (seconds_ > block_seconds) {
    seconds_ = 0;
    before_ = std::exchange(now_, value);
  }
  now_ = min(now_, value);
  return min(now_, before_);
}

void LevelTracker::observe(const BandValues& power, float step_seconds) {
  level_db_ = floor_db_ = room_db_ = 0;
  float rise_db = 0;
  for (int band = 0; band < band_count; ++band) {
    smoothed_[band] = mix(smoothed_[band], power[band], smoothed_[band] > 0 ? level_share : 1);
    const float level = fast_db(smoothed_[band]);
    const float floor = recent_[band].add(level, step_seconds, thresholds.floor_seconds);
    level_db_ += level / band_count;
    floor_db_ += floor / band_count;
    room_db_ += lasting_[band].add(level, step_seconds, thresholds.room_seconds) / band_count;
    rise_db = max(rise_db, level - floor);
  }
  active_ = ramp(rise_db, thresholds.least_rise_db, thresholds.sure_rise_db);
}

}  // namespace dualmic::faults
