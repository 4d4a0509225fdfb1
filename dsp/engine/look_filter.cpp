#include "engine/look_filter.h"

namespace dualmic::backtoback {
namespace {

constexpr double noise_seconds = 0.5;

}  // namespace

LookFilter::LookFilter(const Framing& framing)
    : bins_(framing.bins()),
      noise_rate_(smoothing(framing.hop_seconds(), noise_seconds)),
      noise_(bins_),
      adaptive_beam_(bins_),
      post_filter_(framing) {}

void LookFilter::apply(const Spectrum& facing, const Spectrum& opposite, const Beam& fixed_beam,
                       const Bins* probability, Filter& filter) {
  if (post_filter_.kind() != PostFilterKind::learned) {
    post_filter_.apply({facing, fixed_beam, Guidance::given, probability}, filter);
    return;
  }
  // The network knows the talker from the noise well enough for the beam to adapt to the noise.
  adaptive_beam_.rtf = fixed_beam.rtf;
  adaptive_beam_.leak = fixed_beam.leak;
  mvdr::form_mvdr_beam(bins_, facing, opposite, noise_.matrix(), mvdr::compensation_with_network,
                       adaptive_beam_);
  post_filter_.apply({facing, adaptive_beam_, Guidance::given, probability}, filter);
  noise_.learn(facing, opposite, post_filter_.gains().talker, noise_rate_);
}

}  // namespace dualmic::backtoback
