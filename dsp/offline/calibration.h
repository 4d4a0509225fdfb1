#pragma once

#include <string>

#include "offline/audio.h"
#include "profile/profile.h"

namespace dualmic::offline {

// Trains an RTF prior (eqs. 16-19 of the eKF paper) from clean takes, which may differ in sample rate.
class Calibration {
public:
  // `reference` is the channel that the RTF starts from. Throws Error, starting with `name`, for a take that
  // is too short, silent, one microphone twice or too noisy.
  void add_take(const Stereo& take, const std::string& name, int reference = 0);

  // Needs at least one take.
  RtfPrior prior() const;

private:
  struct TakeBin;
  std::vector<std::vector<RtfStatistics>> takes_;
};

}  // namespace dualmic::offline
