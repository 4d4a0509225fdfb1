#pragma once

#include <algorithm>
#include <compare>

namespace dualmic {

inline constexpr int lowest_rate = 8000;
inline constexpr int highest_rate = 192000;
// Just above 8 kHz. Up to here, statistics are kept for each bin; above, speech needs only a few bands.
inline constexpr double top_speech_hz = 256.5 * 31.25;

// How a signal is cut into frames.
struct Framing {
  // The span nearest to `duration` seconds that has no prime factor above 7 and is a whole number of hops.
  // `overlap` is rounded to 1 - 1/n. Throws Error for a rate out of range.
  static Framing nearest(int rate, double duration, double overlap);

  auto operator<=>(const Framing&) const = default;

  int bins() const { return size / 2 + 1; }
  int speech_bins() const { return std::min(static_cast<int>(top_speech_hz / bin_hz()) + 1, bins()); }
  int delay() const { return span - 1; }
  double bin_hz() const { return static_cast<double>(rate) / size; }
  double hop_seconds() const { return static_cast<double>(hop) / rate; }

  int rate;
  int size;  // of the transform
  int span;  // its newest samples, which reach the output; fewer than `size` only at low latency
  int hop;
};

}  // namespace dualmic
