#pragma once

namespace dualmic::mvdr {

enum class Voices { automatic, all, nearest, aimed };
enum class RtfEstimatorKind { ekf, evd, cw, cs, fixed };
enum class NoiseEstimatorKind { guarded, mc_spp };

// Described in mvdr_tuning.cpp.
struct Tuning {
  Voices voices;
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
