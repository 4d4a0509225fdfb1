#include "core/framing.h"

#include <cmath>
#include <string>

#include "core/error.h"

namespace dualmic {
namespace {

// A shorter frame cannot resolve a voice's harmonics, so its transform reaches as far again into the past.
// It lies between round figures, which LADSPA's floats do not hold exactly.
constexpr double shortest_plain_seconds = 0.0205;

bool is_fast_size(int size) {
  for (const int prime : {2, 3, 5, 7}) {
    while (size % prime == 0) {
      size /= prime;
    }
  }
  return size == 1;
}

}  // namespace

Framing Framing::nearest(int rate, double duration, double overlap) {
  if (rate < lowest_rate || rate > highest_rate) {
    throw Error("the sample rate, " + std::to_string(rate) + " Hz, is not between 8000 and 192000 Hz");
  }
  const auto hops = static_cast<int>(std::lround(1 / (1 - overlap)));
  const double nominal = duration * rate;
  int best = hops;
  for (int size = hops; size < 2 * nominal; size += hops) {
    if (std::abs(size - nominal) < std::abs(best - nominal) && is_fast_size(size)) {
      best = size;
    }
  }
  return {rate, duration < shortest_plain_seconds ? 2 * best : best, best, best / hops};
}

}  // namespace dualmic
