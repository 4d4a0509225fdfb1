#include "postfilter/learned/learned_filter.h"

namespace dualmic {

LearnedFilter::LearnedFilter(const Framing& framing)
    : bands_(framing),
      features_(framing),
      network_(static_cast<float>(framing.hop_seconds() / learned::trained_hop_seconds)),
      fallback_(framing),
      top_octave_(framing, bands_.covered_bins()) {}

void LearnedFilter::estimate(const Evidence& evidence, Gains& gains) {
  beam_output_ = &evidence.beam.output;
  std::array<learned::BandPowers, learned::band_count> powers;
  bands_.measure(evidence, powers);
  const auto& outputs = network_.step(features_.compute(powers, evidence));
  const learned::Row& talker = outputs[0];
  const learned::Row& beam_share = outputs[1];
  const learned::Row& voice = outputs[2];
  features_.learn(talker);

  const bool guarded = evidence.may_fall_back && evidence.guidance == Guidance::given;
  const float fallen = guarded ? fallback_.update(talker, voice, features_.magnitude()) : 0;
  std::array<learned::BandGains, learned::band_count> bands;
  for_each_bin(learned::band_count, [&, fallen](int b) {
    bands[b].talker = talker[b];
    bands[b].beam_share = (1 - fallen) * beam_share[b];
    bands[b].voice = voice[b];
    bands[b].gain = mix(talker[b], voice[b], fallen);
  });
  bands_.spread(bands, gains);
  top_octave_.extend(bands, evidence.beam.output, gains);
}

}  // namespace dualmic
