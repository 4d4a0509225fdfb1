#include "mask/post_filter.h"

namespace dualmic {

PostFilter::PostFilter(const Framing& framing)
    : bins_(framing.bins()), gains_(bins_), lone_beam_(bins_), omlsa_(framing), learned_(framing) {}

void PostFilter::update(const Settings& settings) {
  if (settings.post_filter != kind_) {
    gains_.beam_share.fill(1);
  }
  kind_ = settings.post_filter;
  floor_ = static_cast<float>(amplitude_from_db(-settings.max_attenuation));
}

void PostFilter::apply(const Evidence& evidence, Filter& filter) {
  if (kind_ == PostFilterKind::learned) {
    learned_.estimate(evidence, gains_);
  } else if (kind_ == PostFilterKind::omlsa) {
    omlsa_.estimate(evidence, gains_);
  } else if (evidence.spatial_probability != nullptr) {
    gains_.gain = *evidence.spatial_probability;
  } else {
    gains_.gain.fill(1);
  }

  const Beam& beam = evidence.beam;
  for_each_bin(bins_, [&, floor = floor_](int k) {
    const float gain = max(gains_.gain[k], floor);
    const Complex canceller = gain * gains_.beam_share[k] * beam.canceller[k];
    filter.first.set(k, Complex{gain, 0} + canceller * beam.rtf[k]);
    filter.second.set(k, -1 * canceller);
  });
}

void PostFilter::apply_alone(const Spectrum& microphone, Filter& filter) {
  lone_beam_.output = microphone;
  apply({microphone, lone_beam_, Guidance::none}, filter);
}

}  // namespace dualmic
