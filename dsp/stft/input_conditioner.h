#pragma once

#include <array>

#include "core/bins.h"
#include "core/framing.h"

namespace dualmic {

// What one hop held when it arrived, for each channel.
struct InputLevels {
  std::array<float, 2> peak{};
  std::array<float, 2> range{};   // from the lowest sample to the highest
  std::array<float, 2> offset{};  // the DC offset that is being tracked
  bool rejected = false;          // it held NaN, Inf or an absurd magnitude
  bool spoiled = false;           // and did so amid sound; a channel with nothing else is only silent

  bool silent() const { return peak[0] == 0 && peak[1] == 0; }
};

// The entrance: bad samples become zero, and DC is removed before the window can smear it over the bins.
class InputConditioner {
public:
  static constexpr float absurd_magnitude = 1000;

  explicit InputConditioner(const Framing& framing);

  // Works in place on interleaved frames, which zeros follow up to padded(frames). The offset is tracked
  // only through whole hops, and removed only if `remove_offset`.
  InputLevels condition(float* samples, int frames, bool remove_offset);

private:
  void track_offset(const std::array<float, 2>& sum, const std::array<float, 2>& energy);

  int hop_;
  int block_hops_;  // the offset is judged over this many
  float rate_;
  int hops_ = 0;
  std::array<float, 2> block_sum_{}, block_energy_{};
  bool started_ = false;
  std::array<float, 2> offset_{};
  std::array<float, 2> removed_{};
};

}  // namespace dualmic
