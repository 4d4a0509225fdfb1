#pragma once

#include <numbers>

#include "core/bins.h"
#include "core/framing.h"

namespace dualmic {

// Spectra have the scale of an unnormalised DFT of this size, at every rate.
inline constexpr float reference_size = 512;

// Root-Hann, for analysis and for synthesis. Where the transform is longer than the span, the first rises for
// longer and the second makes up for it, as in Mauler and Martin, "A low delay, variable resolution, perfect
// reconstruction spectral analysis-synthesis system for speech enhancement".
struct Window {
  explicit Window(const Framing& framing) : analysis(2 * framing.size), synthesis(framing.span) {
    const auto root_hann = [](std::ptrdiff_t i, int length) {
      return std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / length);
    };
    const int past = framing.size - framing.span;
    const int rise_and_fall = 2 * past + framing.span;
    for (std::ptrdiff_t i = 0; i < framing.size; ++i) {
      const double weight =
          2 * i < rise_and_fall ? root_hann(i, rise_and_fall) : root_hann(i - past, framing.span);
      analysis[2 * i] = analysis[2 * i + 1] = static_cast<float>(weight);
      if (i >= past) {
        synthesis[i - past] = static_cast<float>(std::pow(root_hann(i - past, framing.span), 2) / weight);
      }
    }
  }

  Bins analysis;  // for two interleaved channels
  Bins synthesis;
};

}  // namespace dualmic
