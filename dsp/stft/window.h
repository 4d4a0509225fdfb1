#pragma once

#include <numbers>

#include "core/bins.h"
#include "core/framing.h"

namespace dualmic {

// Spectra have the scale of an unnormalised DFT of this size, at every rate.
inline constexpr float reference_size = 512;

// Root-Hann, for analysis and for synthesis.
struct Window {
  explicit Window(const Framing& framing) : single(framing.size), paired(2 * framing.size) {
    for (std::ptrdiff_t i = 0; i < framing.size; ++i) {
      const double phase = std::numbers::pi * (static_cast<double>(i) + 0.5) / framing.size;
      single[i] = paired[2 * i] = paired[2 * i + 1] = static_cast<float>(std::sin(phase));
    }
  }

  Bins single;
  Bins paired;  // for two interleaved channels
};

}  // namespace dualmic
