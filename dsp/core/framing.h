#pragma once

namespace dualmic {

inline constexpr int lowest_rate = 8000;
inline constexpr int highest_rate = 192000;

// How a signal is cut into frames.
struct Framing {
  // The size nearest to `duration` seconds that has no prime factor above 7 and is a whole number of hops.
  // `overlap` is rounded to 1 - 1/n. Throws Error for a rate out of range.
  static Framing nearest(int rate, double duration, double overlap);

  int bins() const { return size / 2 + 1; }
  int delay() const { return size - 1; }
  double bin_hz() const { return static_cast<double>(rate) / size; }
  double hop_seconds() const { return static_cast<double>(hop) / rate; }

  int rate;
  int size;
  int hop;
};

}  // namespace dualmic
