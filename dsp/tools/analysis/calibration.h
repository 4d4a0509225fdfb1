#pragma once

#include <string>

#include "profile/profile.h"
#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Trains an RTF prior (eqs. 16-19 of the eKF paper) from clean takes, which may differ in sample rate.
// X2 / X1 is heavy-tailed, so each value counts by |X1|^2.
class Calibration {
public:
  // `reference` is the channel that the RTF starts from. Throws Error, starting with `name`, for a take that
  // is too short, silent, one microphone twice or too noisy.
  void add_take(const Stereo& take, const std::string& name, int reference = 0);

  // Needs at least one take.
  RtfPrior prior() const;

private:
  std::vector<RtfPrior> takes_;
};

}  // namespace dualmic::offline
