#pragma once

#include <cstdint>
#include <vector>

#include "tools/cli/media/libav.h"

namespace dualmic::tool {

// A sound card's clock may run a little off the one that stamped its packets. This stretches the sound to
// follow the stamps. Sound that keeps time is left as it is, bit for bit.
class DriftCorrector {
public:
  DriftCorrector(int rate, int channels) : rate_(rate), channels_(channels) {}

  // A packet of `frames` is stamped `late` frames after the place that it is about to get.
  void observe(std::int64_t late, int frames);
  // Replaces interleaved samples.
  void stretch(std::vector<float>& block);
  // Frames that have gone in and not yet come out, which flush() gives at the end.
  std::int64_t held() const;
  void flush(std::vector<float>& block);

private:
  int rate_, channels_;
  av::Owned<SwrContext> resampler_;  // null until there is drift
  std::vector<float> input_;
  double mean_late_ = 0, jitter_ = 0;  // seconds
};

}  // namespace dualmic::tool
