#pragma once

#include "mask/neural/direction_features.h"

namespace dualmic::neural {

// The input of the network's first half. None of it depends on what the network has said before.
class PresenceFeatures {
public:
  explicit PresenceFeatures(const Framing& framing);

  // With one microphone, `y2` is zero and `pair` false. `spatial` is the back-to-back paper's eq. 12, or
  // null.
  void compute(const Spectrum& y1, const Spectrum& y2, bool pair, const Request& request,
               const Bins* spatial);

  void forget_aim() { direction_.forget(); }

  const FeatureRows& signal() const { return signal_; }
  const FeatureRows& aim() const { return aim_; }
  const FrameFeatures& frame() const { return frame_; }
  const BandLevels& levels() const { return levels_; }

private:
  // What is measured in each bin, and averaged over each band. B = Y2 - E, with E the aim's RTF times Y1.
  enum Measure {
    primary,
    secondary,
    cross_real,
    cross_imaginary,
    whitened,          // by the slow covariance
    unexplained_fast,  // the share of the power that the covariance's direction does not explain
    unexplained_medium,
    incoherence_fast,  // one less the squared coherence
    incoherence_medium,
    incoherence_slow,
    blocked,         // |B|^2
    leaked,          // what the aim's leak expects of that
    expected,        // |E|^2
    mismatch_phase,  // Im(B E*)
    slow_mismatch,   // blocked over leaked, in the slow covariance
    hinted,          // |Y1|^2 times the spatial probability, or else times the aim's variance between places
    measure_count
  };
  enum Memory {
    mean_primary,
    mean_secondary,
    mean_whitened,
    recent_primary,
    recent_blocked,
    recent_leaked,
    noise_floor,
    peak,
    memory_count
  };

  void measure_signal(const Spectrum& y1, const Spectrum& y2);
  void measure_aim(const Spectrum& y1, const Spectrum& y2, const Prior& aim, const Bins& hint);
  void describe_signal(float pair);
  void describe_aim(float pair, const Request& request, bool spatial);
  void describe_direction(const Prior* aim);

  int bins_;
  std::shared_ptr<const BandMaps> maps_;
  AverageRate fast_rate_, medium_rate_, slow_rate_, mean_rate_, level_rate_;
  float floor_rise_, peak_fall_;  // in log2 of power, each frame
  float bin_width_;               // in octaves over the usual
  float fast_share_ = 1;
  float level_ = 0;  // the running mean of the bands' magnitudes
  float level_now_ = 0;
  float log_peak_level_ = -100;
  CovarianceBins fast_, medium_;
  CovarianceBins
      slow_;  // of frames at unit power, which makes it the most frequent sound and so mostly noise
  BinRows<measure_count> in_bins_;
  BandRows<measure_count> in_bands_{};
  BandRows<memory_count> memory_{};
  BandLevels levels_;
  FeatureRows signal_{}, aim_{};
  DirectionFeatures direction_;
  FrameFeatures frame_{};
};

}  // namespace dualmic::neural
