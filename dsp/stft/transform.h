// What analysis and synthesis share. One complex transform holds both channels, as its real and imaginary
// parts, so every array here interleaves two channels.
#pragma once

#include <numbers>

#include "core/framing.h"
#include "stft/fft.h"

namespace dualmic {

struct FrameTransform {
  // Spectra have the scale of an unnormalised DFT of this size, at every rate.
  static constexpr float reference_size = 512;
  // Kernels run past the end of their range by less than this many floats.
  static constexpr int slack = 4 * max_lanes;

  explicit FrameTransform(int size)
      : fft(size), window(2 * size), input(2 * size + slack), output(2 * size + slack) {
    for (std::ptrdiff_t i = 0; i < size; ++i) {
      const double phase = std::numbers::pi * (static_cast<double>(i) + 0.5) / size;
      window[2 * i] = window[2 * i + 1] = static_cast<float>(std::sin(phase));
    }
  }

  void run() { fft.transform(input, output); }

  Fft fft;
  Bins window;  // root-Hann
  Bins input, output;
};

// Drops the oldest hop of a frame, and leaves zeros in place of the newest.
inline void shift_by_hop(Bins& frame, const Framing& framing) {
  float* start = frame.data();
  float* end = start + 2L * framing.size;
  std::fill(std::copy(start + 2L * framing.hop, end, start), end, 0.0F);
}

// Copies (re, im) pairs, with steps of 1 or -1. A loop that steps down vectorises only if it moves each pair
// as one value.
template <std::ptrdiff_t FromStep, std::ptrdiff_t ToStep>
void copy_pairs(const float* from, float* to, int count) {
  using Pair [[gnu::may_alias]] = std::uint64_t;
  for_each_bin(count, [from, to](int k) {
    reinterpret_cast<Pair*>(to)[ToStep * k] = reinterpret_cast<const Pair*>(from)[FromStep * k];
  });
}

}  // namespace dualmic
