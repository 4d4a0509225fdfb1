#pragma once

#include "mask/neural/bands.h"

namespace dualmic::learned {

// Gains above 8 kHz, where the network has no bands. They follow its highest bands; and while the talker
// speaks, whatever stands above the noise of the pauses is kept too.
class TopOctave {
public:
  TopOctave(const Framing& framing, int first_bin);

  void extend(const std::array<BandGains, band_count>& bands, const Spectrum& output, Gains& gains);

private:
  struct Band {
    int first, count;  // whole vectors of bins
    float noise = 0;
    float kept = 0;
  };

  int first_bin_;
  float noise_rate_, release_rate_;
  float speaking_ = 0;
  std::vector<Band> bands_;
};

}  // namespace dualmic::learned
