#pragma once

#include "faults/thresholds.h"
#include "stft/analyser.h"

namespace dualmic::faults {

// What shows in the samples of one channel alone.
class WaveformDetector {
public:
  WaveformDetector(const Framing& framing, int channel)
      : hop_seconds_(static_cast<float>(framing.hop_seconds())), channel_(channel) {}

  void observe(const Frame& frame);

  // It has no signal in this hop, or had none a moment ago.
  bool flat() const { return hold_seconds_ > 0; }
  bool flat_now() const { return flat_now_; }
  float clipped_share() const { return clipped_share_; }
  bool offset() const { return std::abs(offset_) > max(thresholds.offset, thresholds.offset_share * range_); }

private:
  float hop_seconds_;
  int channel_;
  bool flat_now_ = false;
  bool dropping_out_ = false;
  float hold_seconds_ = 0;
  float since_flat_seconds_ = 1e6F;
  float last_peak_ = 0;
  float ceiling_ = 0;
  float clipped_share_ = 0;
  float offset_ = 0;  // these two are averages
  float range_ = 0;
};

}  // namespace dualmic::faults
