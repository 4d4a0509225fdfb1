// The front and rear beams (eqs. 1-4) as a function of frequency.
#pragma once

#include "backtoback/sides.h"
#include "core/fast_math.h"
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

// One beam at one frequency, in the terms of core/beam.h. Y1 is the microphone that faces the beam's way.
struct BeamDesign {
  Complex response(Complex facing, Complex opposite) const {
    return facing - canceller * (opposite - rtf * facing);
  }

  Complex rtf;
  Complex canceller;
  float leak;
};

// Eq. 4 for the capsule model: what each microphone makes of a far source. 0 degrees is the front.
Sides<Complex> capsule_responses(const DesignSettings& settings, double hz, double degrees);

// From the profile's directivity, else from its talkers, else from the capsule model.
Sides<BeamDesign> design_beams(const Profile& profile, const DesignSettings& settings, double hz);

}  // namespace dualmic::backtoback
