#pragma once

#include "mask/neural/fallback.h"

#include "mask/neural/rival.h"
#include "mask/neural/top_octave.h"

namespace dualmic {

// post-filter=learned: bins, bands, features, network, gains.
class LearnedFilter {
public:
  explicit LearnedFilter(const Framing& framing);

  void estimate(const Evidence& evidence, Gains& gains);

  // For the trainer, which runs its latest weights here and records what they were given.
  learned::Network& network() { return listener_.network; }
  const learned::FeatureRows& features() const { return listener_.features.rows(); }
  const Spectrum& beam_output() const { return *beam_output_; }

private:
  learned::Bands bands_;
  learned::Listener listener_;
  learned::Rival rival_;
  learned::Fallback fallback_;
  learned::TopOctave top_octave_;
  const Spectrum* beam_output_ = nullptr;
};

}  // namespace dualmic
