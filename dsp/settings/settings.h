// The values of all parameters. Their names, units, ranges and defaults are in the table of parameters.h.
#pragma once

#include "settings/back_to_back_tuning.h"
#include "settings/mvdr_tuning.h"

namespace dualmic {

enum class Method { mvdr, back_to_back };
enum class PostFilterKind { none, omlsa, learned };

struct Settings {
  static Settings defaults(Method method);

  Method method;
  PostFilterKind post_filter;
  double max_attenuation;
  int primary_channel;
  double mic_spacing;
  bool bypass;
  double frame_duration;
  double overlap;
  mvdr::Tuning mvdr;
  backtoback::Tuning back_to_back;
};

}  // namespace dualmic
