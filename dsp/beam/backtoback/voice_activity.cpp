#include "beam/backtoback/voice_activity.h"

#include "core/fast_math.h"

namespace dualmic::backtoback {
namespace {

constexpr double fall_seconds = 0.04;
constexpr double rise_db_per_second = 4;
constexpr double hangover_seconds = 0.06;
// Power over the floor that starts voice, and under which it ends.
constexpr float onset = 4;
constexpr float release = 2.5F;

}  // namespace

VoiceActivity::VoiceActivity(const Framing& framing)
    : fall_(smoothing(framing.hop_seconds(), fall_seconds)),
      rise_(static_cast<float>(power_from_db(rise_db_per_second * framing.hop_seconds()))),
      hangover_hops_(static_cast<int>(std::lround(hangover_seconds / framing.hop_seconds()))) {}

void VoiceActivity::observe(float power) {
  if (floor_ == 0) {
    floor_ = power;
  }
  floor_ = power < floor_ ? mix(floor_, power, fall_) : min(floor_ * rise_, power);
  if (power > (voiced_ ? release : onset) * floor_) {
    voiced_ = true;
    quiet_hops_ = 0;
  } else if (voiced_ && ++quiet_hops_ > hangover_hops_) {
    voiced_ = false;
  }
}

}  // namespace dualmic::backtoback
