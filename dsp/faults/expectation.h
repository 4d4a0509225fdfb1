#pragma once

#include <optional>

#include "faults/comparison.h"
#include "profile/profile.h"
#include "settings/settings.h"

namespace dualmic::faults {

// What the settings and the profile say that a healthy device does.
struct Expectation {
  // Seconds. The default spacing of back-to-back capsules is only a guess, and must serve up to 2 cm.
  static constexpr float longest_capsule_delay = 8e-5F;

  // Allocates nothing.
  static Expectation from(const Settings& settings, const Profile& profile);

  // Back to back: from 1 for a sound on this channel's side to -1 for one on the other.
  float side_of(int channel, const Band& band) const {
    // Echoes shorten the delay that is measured. A far longer one is a fault's, and says nothing.
    const float side = (channel == 0 ? band.small_delay : -band.small_delay) / travel_time.value_or(1);
    const bool possible = std::abs(side) < 2 || std::abs(band.small_delay) < longest_capsule_delay;
    return possible ? clamp(1.3F * side, -1, 1) : 0;
  }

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

}  // namespace dualmic::faults
