// What `design-beams` shows of a device: the back-to-back paper's figures 2 and 3.
#pragma once

#include <array>
#include <vector>

#include "profile/profile.h"
#include "settings/settings.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/plot/plot.h"

namespace dualmic::tool {

// At one frequency: the front and rear microphones, then the front and rear beams.
struct BeamPatterns {
  double hz;
  std::array<Series, 4> patterns;  // dB by degrees, with 0 dB the way that each faces
  std::array<double, 4>
      rejection_db;  // eqs. 2 and 3: power over the beam's width, against the opposite side's
};

// At the frequencies of the profile's directivity that are nearest to the octaves from 250 Hz to 8 kHz.
std::vector<BeamPatterns> octave_patterns(const Profile& profile, const Settings& settings);

// Throws Error if the microphones are the wrong way round.
void require_facing_front(const std::vector<BeamPatterns>& all);

std::vector<PolarChart> polar_charts(const std::vector<BeamPatterns>& all);
Table rejection_table(const std::vector<BeamPatterns>& all);

}  // namespace dualmic::tool
