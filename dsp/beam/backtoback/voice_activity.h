#pragma once

#include "core/framing.h"

namespace dualmic::backtoback {

// Section 2.3: a two-state detector on the power of a frame over its tracked minimum.
class VoiceActivity {
public:
  explicit VoiceActivity(const Framing& framing);

  void observe(float power);
  bool voiced() const { return voiced_; }

private:
  float fall_;  // the share of a lower power that the floor takes
  float rise_;  // the factor by which it otherwise grows
  int hangover_hops_;
  float floor_ = 0;
  int quiet_hops_ = 0;
  bool voiced_ = false;
};

}  // namespace dualmic::backtoback
