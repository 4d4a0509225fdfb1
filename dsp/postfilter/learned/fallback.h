#pragma once

#include "postfilter/learned/listener.h"

namespace dualmic::learned {

// Plain denoising for as long as a given prior matches nobody. Until some speech has matched, any voice that
// the network rejects wakes a second opinion, which hears the reference microphone alone.
class Fallback {
public:
  explicit Fallback(const Framing& framing);

  // Blends plain denoising into `gains` as far as it is due.
  void apply(const Powers& powers, const Verdict& verdict, const Row& magnitude,
             std::array<BandGains, band_count>& gains);

private:
  void weigh(float spoken, float kept);

  float hop_, window_rate_, fade_rate_;
  Listener alone_;
  float awake_seconds_ = 0;
  float kept_ = 0;
  float spoken_ = 0;
  float run_seconds_ = 0;
  float matched_seconds_ = 0;
  float unmatched_seconds_ = 0;
  float amount_ = 0;
};

}  // namespace dualmic::learned
