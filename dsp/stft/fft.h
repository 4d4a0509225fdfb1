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

// From the bins of a real signal, 0 to size / 2, to the signal, unnormalised. Threads as for Fft.
class InverseRealFft {
public:
  explicit InverseRealFft(int size);
  ~InverseRealFft();
  InverseRealFft(const InverseRealFft&) = delete;
  InverseRealFft& operator=(const InverseRealFft&) = delete;

  // `spectrum` holds (re, im) pairs, and may be overwritten. Imaginary parts at 0 Hz and at half the rate are
  // ignored.
  void transform(Bins& spectrum, Bins& signal);

private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace dualmic
