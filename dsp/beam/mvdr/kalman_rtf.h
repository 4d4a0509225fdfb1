#pragma once

#include "beam/prior.h"

namespace dualmic::mvdr {

// The extended Kalman filter of eqs. 7-13. With the pull and the leak compensation at 0, and a gate of zeros
// and ones, it is the published one.
class KalmanRtf {
public:
  struct Constants {
    float process_noise;      // Q, in multiples of the prior's covariance within an utterance (eq. 17)
    float pull;               // the share of the way back to the prior, each frame
    float leak_compensation;  // the talker's leak counts as observation noise
  };

  explicit KalmanRtf(int bins) : bins_(bins), error_(bins) {}

  void limit_to(int bins) { bins_ = bins; }
  void start(const Prior& prior);
  // `gate`, from 0 to 1, is how much the frame counts in each bin.
  void update(const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise, const Bins& gate,
              const Prior& prior, Constants constants, ComplexBins& rtf);

private:
  int bins_;
  SymmetricBins error_;  // P
};

}  // namespace dualmic::mvdr
