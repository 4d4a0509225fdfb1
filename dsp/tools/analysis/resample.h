#pragma once

#include <span>

#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Band-limited interpolation with no delay. Only the ratio of the rates matters. This is not FFmpeg's
// resampler, because STOI needs one particular filter and clock drift a ratio to nine digits.
Mono resample(std::span<const float> signal, int from_rate, int to_rate);
Stereo resample(const Stereo& sound, int to_rate);

// The signal as a clock would sample it that is faster by this small share.
Mono with_clock_drift(std::span<const float> signal, double drift);

}  // namespace dualmic::offline
