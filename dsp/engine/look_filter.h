#pragma once

#include "beam/mvdr/beamformer.h"
#include "mask/post_filter.h"

namespace dualmic::backtoback {

// The last stages for one side. It knows only the microphone that faces that side and the opposite one, so it
// can go on with the other side when the look turns round.
class LookFilter {
public:
  explicit LookFilter(const Framing& framing);

  // `probability` is eq. 12, or null. The filter's first input is `facing`.
  void apply(const Spectrum& facing, const Spectrum& opposite, const Beam& fixed_beam,
             const Bins* probability, Filter& filter);

  PostFilter& post_filter() { return post_filter_; }
  const PostFilter& post_filter() const { return post_filter_; }

private:
  int bins_;
  float noise_rate_;
  mvdr::NoiseCovariance noise_;
  Beam adaptive_beam_;
  PostFilter post_filter_;
};

}  // namespace dualmic::backtoback
