#pragma once

#include "mask/post_filter.h"
#include "settings/settings.h"
#include "stft/filter.h"

namespace dualmic {

// One method, from two spectra to the filters for them. It holds the learned state; only its constructor
// allocates. It sees complete frames only.
class Processor {
public:
  virtual ~Processor() = default;

  virtual void update(const Settings& settings) = 0;
  virtual void process(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) = 0;
  // For when the other microphone is faulty: the filters' `second` parts come out zero.
  virtual void process_alone(const Spectrum& microphone, OutputFilters& filters) = 0;

  // The last stage, for what it made of the latest frame.
  virtual PostFilter& post_filter() = 0;
  // From 0 to 1 in each bin of the latest frame.
  virtual const Bins& talker_presence() const = 0;
};

}  // namespace dualmic
