#pragma once

#include "engine/learned_chain.h"
#include "settings/settings.h"

namespace dualmic {

// One method's presence, beam and gain, from two spectra to the filters for them. It holds the learned state;
// only its constructor allocates. It sees complete frames only.
class Processor {
public:
  virtual ~Processor() = default;

  virtual void update(const Settings& settings) = 0;
  // With one microphone, `secondary` is null and the filters' `second` parts come out zero.
  virtual void process(const Spectrum& primary, const Spectrum* secondary, OutputFilters& filters) = 0;

  // From 0 to 1 in each bin of the latest frame.
  virtual const Bins& talker_presence() const = 0;
  // For the trainer.
  virtual LearnedChain& learned_chain() = 0;
};

}  // namespace dualmic
