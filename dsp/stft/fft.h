#pragma once

#include <memory>

#include "core/bins.h"

namespace dualmic {

// The unnormalised forward DFT of complex values, stored as (re, im) pairs. Conjugating both the input and
// the output gives the inverse. Instances can be made and used on any threads at once.
class Fft {
public:
  explicit Fft(int size);
  ~Fft();
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;

  // Both hold 2 * size floats, and are different arrays.
  void transform(const Bins& input, Bins& output) const;

private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace dualmic
