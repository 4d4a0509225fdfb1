#pragma once

#include "postfilter/learned/fallback.h"
#include "postfilter/learned/network.h"
#include "postfilter/learned/top_octave.h"

namespace dualmic {

// post-filter=learned: bins, bands, features, network, gains.
class LearnedFilter {
public:
  explicit LearnedFilter(const Framing& framing);

  void estimate(const Evidence& evidence, Gains& gains);

  // For the trainer, which runs its latest weights here and records what they were given.
  learned::Network& network() { return network_; }
  const learned::FeatureRows& features() const { return features_.rows(); }
  const Spectrum& beam_output() const { return *beam_output_; }

private:
  learned::Bands bands_;
  learned::Features features_;
  learned::Network network_;
  learned::Fallback fallback_;
  learned::TopOctave top_octave_;
  const Spectrum* beam_output_ = nullptr;
};

}  // namespace dualmic
