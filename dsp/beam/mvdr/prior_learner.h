#pragma once

#include "beam/mvdr/prior.h"

namespace dualmic::mvdr {

// Learns the prior while running. Speech counts by its power, so a nearer talker takes over at once and a
// fainter one once the first has faded from memory; while two share it, the leak is large, which keeps both.
class PriorLearner {
public:
  explicit PriorLearner(int bins);

  // `talker` and `voice` are as in Gains; `rate` is the share of one frame of speech.
  void learn(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice, float rate,
             Prior& prior);

private:
  int bins_;
  Bins weight_;
  CovarianceBins speech_;  // offset by a vector, so that each bin has two neighbours
  Bins heard_;
};

}  // namespace dualmic::mvdr
