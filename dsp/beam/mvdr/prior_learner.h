#pragma once

#include "beam/prior.h"

namespace dualmic::mvdr {

// Learns the prior while running. Speech counts by its power, so a nearer talker takes over at once and a
// fainter one once the first has faded from memory; while two share it, the leak is large, which keeps both.
class PriorLearner {
public:
  explicit PriorLearner(int bins);

  void limit_to(int bins) { bins_ = bins; }
  void forget();
  // `talker` and `voice` are as in Presence; `rate` is the share of one frame of speech.
  void learn(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice, float rate);
  // `first` counts as speech too, with `trust` times the power of all sound heard.
  void estimate(const Prior& first, float trust, Prior& prior) const;

private:
  int bins_;
  Bins weight_;
  CovarianceBins speech_;  // offset by a vector, so that each bin has two neighbours
  Bins heard_;
};

}  // namespace dualmic::mvdr
