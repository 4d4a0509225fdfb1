#pragma once

#include "postfilter/learned/bands.h"

namespace dualmic::learned {

// Notices that a given prior matches nobody: speech goes on, and the network never calls it the talker's.
class Fallback {
public:
  explicit Fallback(const Framing& framing);

  // Returns how far to keep every voice, from 0 to 1.
  float update(const Row& talker, const Row& voice, const Row& magnitude);

private:
  void count(bool matching);

  float hop_, window_rate_, fade_rate_;
  float kept_ = 0;
  float spoken_ = 0;
  float run_seconds_ = 0;
  float matched_seconds_ = 0;
  float unmatched_seconds_ = 0;
  float amount_ = 0;
};

}  // namespace dualmic::learned
