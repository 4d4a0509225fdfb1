// The delay between the microphones, per frame and per bin (sections 2.4.3 and 2.4.4). Delays are shares of
// the travel time between the two, and positive for the front.
#pragma once

#include <vector>

#include "beam/backtoback/models.h"
#include "core/bins.h"
#include "core/framing.h"

namespace dualmic::backtoback {

class FrameDelayFeature {
public:
  explicit FrameDelayFeature(const Framing& framing);

  void set_spacing(double metres);
  // The peak of eq. 9.
  float delay(const Spectrum& front, const Spectrum& rear);
  // Learns, and returns its factor of eq. 12.
  Sides<float> factor(float delay, const FeatureStep& step);

private:
  Framing framing_;
  double spacing_ = 0;
  int used_bins_ = 0;
  ComplexBins whitened_;
  std::vector<ComplexBins> steering_;  // for each lag from 0 up
  DelayModel model_;
};

class BinDelayFeature {
public:
  explicit BinDelayFeature(const Framing& framing);

  void set_spacing(double metres);
  // Learns, and multiplies its factor of eq. 12 into `fused`.
  void fuse(const Spectrum& front, const Spectrum& rear, const FeatureStep& step, Sides<Bins>& fused);

private:
  Framing framing_;
  float phase_per_bin_ = 0;
  Bins variance_;
};

}  // namespace dualmic::backtoback
