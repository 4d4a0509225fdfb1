#pragma once

#include "engine/processor.h"
#include "faults/monitor.h"

namespace dualmic::faults {

// Runs a processor under a remedy. Only the constructor allocates.
class Treatment {
public:
  explicit Treatment(const Framing& framing);

  // The filters' inputs are channels 0 and 1.
  void design(const Remedy& remedy, int primary, const Frame& frame, Processor& processor,
              OutputFilters& filters);

private:
  void favour_the_talker(Filter& filter) const;
  void ease_in(const Remedy& remedy, OutputFilters& filters);

  int bins_;
  float caution_step_;
  Spectrum repaired_;
  Remedy previous_;
  float caution_ = 0;
};

}  // namespace dualmic::faults
