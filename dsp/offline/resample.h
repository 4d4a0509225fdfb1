#pragma once

#include <span>

#include "offline/audio.h"

namespace dualmic::offline {

// Band-limited interpolation with no delay. `ratio`, the new rate over the old, can be any positive number.
Mono resample(std::span<const float> signal, double ratio);

}  // namespace dualmic::offline
