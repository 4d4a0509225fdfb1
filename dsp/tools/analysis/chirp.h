#pragma once

#include <span>

#include "tools/analysis/audio.h"
#include "tools/analysis/directivity.h"

namespace dualmic::offline {

// By frequency in Hz.
using Responses = std::map<double, ResponsePair>;

// A sweep of two seconds, from 40 Hz to as high as the rate allows, with silence round it.
Mono measurement_chirp(int rate);

// The direct sound in a recording of `chirp`, which has the recording's rate: whatever arrives more than
// `gate_seconds` after it is left out. Throws Error if the chirp is not there, cut short or clipped.
Responses measure_chirp(std::span<const float> chirp, const Stereo& recording, double gate_seconds);

}  // namespace dualmic::offline
