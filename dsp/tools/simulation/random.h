#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

namespace dualmic::offline {

// The standard's distributions differ between libraries; these give the same scenes from a seed everywhere.
class Random {
public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  bool chance(double probability) { return uniform() < probability; }
  std::size_t index(std::size_t count) { return engine_() % count; }

  // Unit variance, and close to Gaussian: the sum of four uniform values.
  float normal() {
    const std::uint64_t bits = engine_();
    const std::uint64_t sum =
        (bits & 0xffffU) + (bits >> 16U & 0xffffU) + (bits >> 32U & 0xffffU) + (bits >> 48U);
    return (static_cast<float>(static_cast<int>(sum)) - 131070) * (1.7320508F / 65536);
  }

private:
  std::mt19937_64 engine_;
};

}  // namespace dualmic::offline
