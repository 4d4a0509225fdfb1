#include "engine/classical_gain.h"

namespace dualmic {

ClassicalGain::ClassicalGain(const Framing& framing)
    : framing_(framing),
      omlsa_(framing),
      maps_(shared_table<neural::BandMaps>(framing)),
      treble_gain_(framing),
      gains_(framing.bins()),
      no_beam_(framing.bins()) {}

void ClassicalGain::update(const Settings& settings, bool keep_all) {
  use_omlsa_ = settings.post_filter == PostFilterKind::omlsa;
  keep_all_ = keep_all;
  floor_ = static_cast<float>(amplitude_from_db(-settings.max_attenuation));
}

void ClassicalGain::apply(const Spectrum& y1, const Beam& beam, const Bins* spatial_probability,
                          Filter& filter) {
  if (!use_omlsa_) {
    if (spatial_probability == nullptr) {
      gains_.gain.fill(1);
    }
    compose_filter(framing_.bins(), beam, spatial_probability != nullptr ? *spatial_probability : gains_.gain,
                   gains_.beam_share, floor_, filter);
    return;
  }
  omlsa_.estimate(y1, beam, spatial_probability, keep_all_, gains_.gain);
  compose_filter(framing_.speech_bins(), beam, gains_.gain, gains_.beam_share, floor_, filter);
  if (framing_.speech_bins() < framing_.bins()) {
    neural::BandRows<1> in_bands;
    maps_->to_bands.apply<1>({gains_.gain.data(), 0}, {in_bands.values, 0});
    treble_gain_.extend(in_bands.values, y1, floor_, filter);
  }
}

void ClassicalGain::apply(const Spectrum& y1, Filter& filter) {
  no_beam_.output = y1;
  apply(y1, no_beam_, nullptr, filter);
}

}  // namespace dualmic
