#pragma once

#include "faults/monitor.h"
#include "stft/filter.h"

namespace dualmic::faults {

// The microphones as the rest of the chain is to see them.
struct Microphones {
  const Spectrum& reference;
  const Spectrum* other;  // null if only one is usable
};

// Carries out a Remedy. Only the constructor allocates.
class ChannelRepair {
public:
  explicit ChannelRepair(int bins) : bins_(bins), repaired_{Spectrum(bins), Spectrum(bins)} {}

  Microphones repair(const Spectra& spectra, const Remedy& remedy);
  // Turns filters for those microphones into filters for channels 0 and 1 as they came.
  void restore(OutputFilters& filters) const;

private:
  int bins_;
  Remedy remedy_;
  Spectra repaired_;
};

}  // namespace dualmic::faults
