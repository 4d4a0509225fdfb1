// What only the samples show: a channel that has stopped, clicks, and flat tops.
#pragma once

#include "stft/stft.h"

namespace dualmic::faults {

struct WaveformSigns {
  bool flat = false;        // no signal, while the other channel has one
  bool click = false;       // a spike that the other channel lacks
  float clipped_share = 0;  // of the samples
};

class Waveform {
public:
  // The signs in each channel of the frame's newest hop.
  std::array<WaveformSigns, 2> inspect(const Frame& frame);

private:
  std::array<float, 2> previous_swing_{1, 1};
  std::array<float, 2> previous_peak_{};
  std::array<float, 2> highest_peak_{};
};

}  // namespace dualmic::faults
