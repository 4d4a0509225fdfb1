#pragma once

#include "core/framing.h"
#include "stft/fft.h"

namespace dualmic {

// The delay of the strongest sound between the microphones, from the peak of their cross-correlation.
class DelayFinder {
public:
  explicit DelayFinder(const Framing& framing);

  void add(const Spectrum& primary, const Spectrum& secondary);
  // In seconds up to `limit` either way, and positive if the primary hears the sound first. Forgets what was
  // added.
  double take(double limit);

private:
  int bins_;
  int lags_;
  double lag_seconds_;
  Fft fft_;
  ComplexBins cross_;
  Bins weighted_, correlation_;  // (re, im) pairs
};

}  // namespace dualmic
