#pragma once

#include "beam/beam.h"
#include "stft/filter.h"

namespace dualmic {

// What the chain's last stage keeps of each bin: output = gain * (Y1 - beam_share * canceller * B).
struct Gains {
  explicit Gains(int bins) : gain(bins, 1), beam_share(bins, 1) {}

  Bins gain;  // before the floor that max-attenuation sets
  Bins beam_share;
};

// The beam and the gains as one filter, whose first input is Y1.
inline void compose_filter(int bins, const Beam& beam, const Bins& gains, const Bins& beam_share, float floor,
                           Filter& filter) {
  for_each_bin(bins, [&, floor](int k) {
    const float gain = max(gains[k], floor);
    const Complex canceller = gain * beam_share[k] * beam.canceller[k];
    filter.first.set(k, Complex{gain, 0} + canceller * beam.rtf[k]);
    filter.second.set(k, -1 * canceller);
  });
}

}  // namespace dualmic
