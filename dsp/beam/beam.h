#pragma once

#include "core/bins.h"

namespace dualmic {

// Any two-microphone beam that passes the talker as the reference microphone hears them:
// B = Y2 - rtf Y1 holds no talker, and Z = Y1 - canceller B.
struct Beam {
  explicit Beam(int bins) : rtf(bins), leak(bins), canceller(bins), blocked(bins), output(bins) {}

  void form(int k, Complex y1, Complex y2) {
    const Complex b = y2 - rtf[k] * y1;
    blocked.set(k, b);
    output.set(k, y1 - canceller[k] * b);
  }

  ComplexBins rtf;
  Bins leak;  // the share of the talker's power in Y1 that reaches B all the same, mostly as reverberation
  ComplexBins canceller;
  Spectrum blocked;
  Spectrum output;
};

}  // namespace dualmic
