#pragma once

#include <span>

#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Band-limited interpolation with no delay. Only the ratio of the rates matters. This is not FFmpeg's
// resampler, because STOI needs one particular filter and clock drift a ratio to nine digits.
class Resampler {
public:
  Resampler(int from_rate, int to_rate);

  // These append to `output`. finish() ends the signal.
  void add(std::span<const float> signal, Mono& output);
  void finish(Mono& output);

private:
  void produce(std::size_t end, Mono& output);

  std::size_t up_, down_, phases_ = 1, width_ = 1;
  std::vector<float> table_;
  Mono waiting_;
  std::size_t taken_ = 0, dropped_ = 0, made_ = 0;
};

Mono resample(std::span<const float> signal, int from_rate, int to_rate);

// The signal as a clock would sample it that is faster by this small share.
Mono with_clock_drift(std::span<const float> signal, double drift);

}  // namespace dualmic::offline
