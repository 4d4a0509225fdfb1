#include "stft/input_conditioner.h"

namespace dualmic {
namespace {

constexpr double offset_seconds = 0.5;
// A period of the deepest voice. Over less, part of a wave would look like a step.
constexpr double least_block_seconds = 0.015;

struct ChannelSums {
  std::array<float, 2> sum, energy, lowest, highest;
  std::array<bool, 2> rejected;
};

ChannelSums reject_and_measure(float* samples, int frames) {
  ChannelSums result{};
  dispatch([samples, frames, &result](auto lanes) {
    // Summed lane by lane, so even lanes hold one channel and odd lanes the other.
    constexpr int width = decltype(lanes)::value;
    using Vector = Floats<width>;
    const Vector limit = InputConditioner::absurd_magnitude + Vector{};
    Vector sum{};
    Vector energy{};
    Vector lowest = limit;
    Vector highest = -limit;
    Vector rejected{};
    Vector remaining;  // the samples from each lane to the end
    for (int lane = 0; lane < width; ++lane) {
      remaining[lane] = static_cast<float>(2 * frames - lane);
    }
    for (int first = 0; first < 2 * frames; first += width, remaining -= width) {
      Vector& sample = *reinterpret_cast<Floats<width>*>(samples + first);
      const Vector raw = sample;
      sample = raw * raw <= limit * limit ? raw : Vector{};
      sum += sample;
      energy += sample * sample;
      const Vector low = remaining > 0 ? sample : limit;
      const Vector high = remaining > 0 ? sample : -limit;
      lowest = lowest < low ? lowest : low;
      highest = highest > high ? highest : high;
      rejected = sample == raw ? rejected : limit;
    }
    ChannelSums total{.lowest = {lowest[0], lowest[1]}, .highest = {highest[0], highest[1]}};
#pragma GCC unroll 16
    for (int lane = 0; lane < width; ++lane) {
      total.sum[lane % 2] += sum[lane];
      total.energy[lane % 2] += energy[lane];
      total.lowest[lane % 2] = min(total.lowest[lane % 2], lowest[lane]);
      total.highest[lane % 2] = max(total.highest[lane % 2], highest[lane]);
      total.rejected[lane % 2] |= rejected[lane] > 0;
    }
    result = total;
  });
  return result;
}

}  // namespace

InputConditioner::InputConditioner(const Framing& framing)
    : hop_(framing.hop),
      block_hops_(static_cast<int>(std::ceil(least_block_seconds / framing.hop_seconds()))),
      rate_(smoothing(block_hops_ * framing.hop_seconds(), offset_seconds)) {}

void InputConditioner::track_offset(const std::array<float, 2>& sum, const std::array<float, 2>& energy) {
  for (const int channel : {0, 1}) {
    block_sum_[channel] += sum[channel];
    block_energy_[channel] += energy[channel];
  }
  if (++hops_ < block_hops_) {
    return;
  }
  const auto length = static_cast<float>(block_hops_ * hop_);
  for (const int channel : {0, 1}) {
    // A step that dwarfs the sound is followed at once; rumble, whose blocks also have a mean, is not.
    const float mean = block_sum_[channel] / length;
    const float variance = block_energy_[channel] / length - square(mean);
    const bool step = square(mean - offset_[channel]) > (started_ ? 25 : 4) * variance;
    offset_[channel] = step ? mean : mix(offset_[channel], mean, rate_);
  }
  hops_ = 0;
  block_sum_ = block_energy_ = {};
  started_ = true;
}

InputLevels InputConditioner::condition(float* samples, int frames, bool remove_offset) {
  const auto [sum, energy, lowest, highest, rejected] = reject_and_measure(samples, frames);
  InputLevels levels{.rejected = rejected[0] || rejected[1]};
  for (const int channel : {0, 1}) {
    levels.peak[channel] = max(max(highest[channel], -lowest[channel]), 0);
    levels.range[channel] = max(highest[channel] - lowest[channel], 0);
    levels.spoiled |= rejected[channel] && levels.peak[channel] > 0;
  }
  if (levels.silent()) {
    levels.offset = offset_;
    return levels;
  }

  const auto length = static_cast<float>(frames);
  const bool first_hop = !started_ && hops_ == 0;
  if (frames == hop_ && !levels.spoiled) {
    track_offset(sum, energy);
  }
  std::array<float, 2> from{};
  std::array<float, 2> slope{};
  for (const int channel : {0, 1}) {
    const float target = remove_offset ? offset_[channel] : 0;
    from[channel] = first_hop ? target : removed_[channel];
    slope[channel] = (target - from[channel]) / length;
    removed_[channel] = target;
  }
  levels.offset = offset_;

  for_each_bin(frames, [samples, length, from, slope](int i) {
    const auto position = static_cast<float>(i);
    const float inside = position < length ? 1.0F : 0.0F;
    float* frame = samples + 2L * i;
    frame[0] -= inside * (from[0] + slope[0] * position);
    frame[1] -= inside * (from[1] + slope[1] * position);
  });
  return levels;
}

}  // namespace dualmic
