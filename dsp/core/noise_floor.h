#pragma once

#include "core/bins.h"
#include "core/framing.h"

namespace dualmic {

// Stationary noise power, tracked through speech after Gerkmann and Hendriks, "Unbiased MMSE-Based Noise
// Power Estimation With Low Complexity and Low Tracking Delay".
class NoiseFloor {
public:
  explicit NoiseFloor(const Framing& framing);

  // Of the lowest `bins` bins.
  void track(const Spectrum& spectrum, int bins);

  const Bins& power() const { return power_; }

private:
  float rate_, presence_rate_;
  int first_frames_;
  int frames_ = 0;
  Bins power_, mean_presence_;
};

}  // namespace dualmic
