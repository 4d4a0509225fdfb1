#pragma once

namespace dualmic::mvdr {

enum class RtfEstimatorKind { ekf, evd, cw, cs, fixed };
enum class NoiseEstimatorKind { guarded, mc_spp };

// Described in tuning.cpp.
struct Tuning {
  double direction;
  RtfEstimatorKind rtf_estimator;
  NoiseEstimatorKind noise_estimator;
  double noise_time_constant;
  double signal_time_constant;
  double talker_time_constant;
  double gate_threshold;
  double process_noise;
  double prior_pull;
  double leak_compensation;
};

}  // namespace dualmic::mvdr
