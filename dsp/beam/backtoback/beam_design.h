// The front and rear beams (eqs. 1-4) as a function of frequency.
#pragma once

#include "beam/backtoback/sector.h"
#include "beam/backtoback/sides.h"
#include "profile/profile.h"
#include "settings/settings.h"

namespace dualmic::backtoback {

// The settings that a design depends on.
struct DesignSettings {
  static DesignSettings from(const Settings& settings);
  bool operator==(const DesignSettings&) const = default;

  double spacing;
  double pattern;
  double pattern_corner;
  double beam_width;
  double max_noise_gain;
};

// From the profile's directivity, else from its talkers, else from the capsule model.
Sides<Sector> sectors(const Profile& profile, const DesignSettings& settings, double hz);

// A mismatch is the rear capsule's sensitivity over the front one's. This is the one that a profile shows.
float profile_mismatch(const Profile& profile);

// What with_opposite_gain must add to each of those sectors for capsules of this mismatch.
Sides<float> sector_gains(const Profile& profile, float mismatch);

// For the profile's own mismatch.
Sides<BeamDesign> design_beams(const Profile& profile, const DesignSettings& settings, double hz);

}  // namespace dualmic::backtoback
