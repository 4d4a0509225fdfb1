#pragma once

#include "mask/neural/bands.h"
#include "stft/filter.h"

namespace dualmic::neural {

// The filter above 8 kHz, where a post-filter has no bands and there is no beam. Its gain follows the highest
// bands; and while the talker speaks, whatever stands above the noise of the pauses is kept too.
class TrebleGain {
public:
  explicit TrebleGain(const Framing& framing);

  // `gain` is that of each band.
  void extend(const float* gain, const Spectrum& y1, float floor, Filter& filter);

private:
  struct Band {
    int first, count;  // whole vectors of bins
    float noise = 0;
    float kept = 0;
  };

  float noise_rate_, release_rate_;
  float speaking_ = 0;
  std::vector<Band> bands_;
};

}  // namespace dualmic::neural
