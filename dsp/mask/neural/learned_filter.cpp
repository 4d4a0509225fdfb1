#include "mask/neural/learned_filter.h"

namespace dualmic {
namespace {

// The network is trained to hedge. Where the user has said who the talker is, middling gains can be lower.
constexpr float firmness = 0.25F;

}  // namespace

LearnedFilter::LearnedFilter(const Framing& framing)
    : bands_(framing),
      listener_(framing),
      rival_(framing),
      fallback_(framing),
      top_octave_(framing, bands_.covered_bins()) {}

void LearnedFilter::estimate(const Evidence& evidence, Gains& gains) {
  beam_output_ = &evidence.beam.output;
  learned::Powers powers;
  bands_.measure(evidence, powers);
  const learned::Verdict verdict =
      listener_.listen(powers, evidence.guidance, evidence.spatial_probability != nullptr);

  const float firm = evidence.guidance == Guidance::given ? firmness : 0;
  std::array<learned::BandGains, learned::band_count> bands;
  for (int b = 0; b < learned::band_count; ++b) {
    const float talker = verdict.talker[b];
    bands[b] = {talker, verdict.beam_share[b], verdict.voice[b], talker * mix(1, talker, firm)};
  }
  if (evidence.guidance == Guidance::learned) {
    rival_.admit(verdict, listener_.features.magnitude(), bands);
  }
  if (evidence.may_fall_back) {
    fallback_.apply(evidence.guidance, powers, verdict, listener_.features.magnitude(), bands);
  }
  bands_.spread(bands, gains);
  top_octave_.extend(bands, evidence.beam.output, gains);
}

}  // namespace dualmic
