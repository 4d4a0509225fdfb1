#pragma once

namespace dualmic::backtoback {

enum class Look { front, rear, both };

// Described in back_to_back_tuning.cpp.
struct Tuning {
  Look look;
  double pattern;
  double pattern_corner;
  double beam_width;
  double max_noise_gain;
  bool match_capsules;
  bool spatial_filter;
  double frame_level_gain;
  double bin_level_gain;
  double frame_delay_gain;
  double bin_delay_gain;
  double frame_level_time_constant;
  double bin_level_time_constant;
  double frame_delay_time_constant;
  double bin_delay_time_constant;
  double level_smoothing;
  double talker_weight;
};

}  // namespace dualmic::backtoback
