#pragma once

#include "mask/neural/listener.h"

namespace dualmic::learned {

// Plain denoising for as long as the prior matches nobody who speaks. A voice that the network rejects while
// the talker is silent wakes a second opinion, which hears the reference microphone alone. A given prior that
// has once proved right is trusted for good; a learned one never is, and moves to the new talker meanwhile.
class Fallback {
public:
  explicit Fallback(const Framing& framing);

  // Blends plain denoising into `gains` as far as it is due.
  void apply(Guidance guidance, const Powers& powers, const Verdict& verdict, const Row& magnitude,
             std::array<BandGains, band_count>& gains);

private:
  void weigh(float spoken, float kept, bool given);

  float hop_, window_rate_, fade_rate_;
  Listener alone_;
  float awake_seconds_ = 0;
  float since_match_ = 1;
  float kept_ = 0;
  float spoken_ = 0;
  float run_seconds_ = 0;
  float matched_seconds_ = 0;
  float unmatched_seconds_ = 0;
  float amount_ = 0;
};

}  // namespace dualmic::learned
