#pragma once

#include "core/fast_math.h"

namespace dualmic::faults {

// Weighs the evidence for one fault. It holds once the balance reaches 1, until it is back at 0.
class Suspicion {
public:
  explicit operator bool() const { return holds_; }
  // The evidence is half way to holding.
  bool growing() const { return !holds_ && balance_ >= 0.5F; }
  float seconds_held() const { return seconds_held_; }

  void weigh(float evidence) {
    balance_ = clamp(balance_ + evidence, 0, 1);
    holds_ = holds_ ? balance_ > 0 : balance_ >= 1;
  }
  void pass(float seconds) { seconds_held_ = holds_ ? seconds_held_ + seconds : 0; }

private:
  float balance_ = 0;
  float seconds_held_ = 0;
  bool holds_ = false;
};

}  // namespace dualmic::faults
