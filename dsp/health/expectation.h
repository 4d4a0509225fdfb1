#pragma once

#include <optional>

#include "health/comparison.h"
#include "profile/profile.h"
#include "settings/settings.h"

namespace dualmic::health {

// What the settings and the profile say that a healthy device does.
struct Expectation {
  // Allocates nothing.
  static Expectation from(const Settings& settings, const Profile& profile);

  int primary = 0;
  // The processor is told where the talker is, so it would take a fault for a sound from elsewhere.
  bool directed = false;
  // Back to back: either microphone is the louder for a sound from its own side.
  bool two_sided = false;
  // Nothing rules out a mouth right at the primary microphone.
  bool may_be_close = false;
  // How much louder the talker is in the microphone on their side.
  std::array<float, band_count> advantage_db{};
  float talker_delay = 0;            // seconds by which the secondary lags
  std::optional<float> travel_time;  // seconds from one microphone to the other
};

}  // namespace dualmic::health
