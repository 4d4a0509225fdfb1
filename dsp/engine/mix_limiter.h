#pragma once

#include "core/framing.h"
#include "stft/filter.h"

namespace dualmic::backtoback {

// Sound that both looks pass would add up in the mono mix. This turns both filters down wherever their sum is
// louder than either of them and than either microphone.
class MixLimiter {
public:
  explicit MixLimiter(const Framing& framing);

  void apply(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters);

private:
  int bins_;
  float rate_;
  Bins mix_power_, allowed_power_;
};

}  // namespace dualmic::backtoback
