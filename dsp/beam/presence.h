#pragma once

#include "core/bins.h"

namespace dualmic {

// What the chain's first stage makes of a frame. Each is from 0 to 1 in each bin.
struct Presence {
  explicit Presence(int bins) : talker(bins), voice(bins), noise(bins) {}

  Bins talker;  // how far a voice that is to be kept dominates the bin
  Bins voice;   // the same for any voice that may become the talker
  Bins noise;   // how far the bin can be trusted to hold no talker
};

}  // namespace dualmic
