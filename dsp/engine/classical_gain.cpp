#include "engine/classical_gain.h"

namespace dualmic {

ClassicalGain::ClassicalGain(const Framing& framing)
    : bins_(framing.bins()), omlsa_(framing), gains_(bins_), no_beam_(bins_) {}

void ClassicalGain::update(const Settings& settings, bool keep_all) {
  use_omlsa_ = settings.post_filter == PostFilterKind::omlsa;
  keep_all_ = keep_all;
  floor_ = static_cast<float>(amplitude_from_db(-settings.max_attenuation));
}

void ClassicalGain::apply(const Spectrum& y1, const Beam& beam, const Bins* spatial_probability,
                          Filter& filter) {
  if (use_omlsa_) {
    omlsa_.estimate(y1, beam, spatial_probability, keep_all_, gains_.gain);
  } else if (spatial_probability != nullptr) {
    gains_.gain = *spatial_probability;
  } else {
    gains_.gain.fill(1);
  }
  compose_filter(bins_, beam, gains_, floor_, filter);
}

void ClassicalGain::apply(const Spectrum& y1, Filter& filter) {
  no_beam_.output = y1;
  apply(y1, no_beam_, nullptr, filter);
}

}  // namespace dualmic
