#include "core/input_conditioner.h"

namespace dualmic {
namespace {

constexpr double offset_seconds = 0.5;

// Interleaved samples are summed lane by lane, so even lanes hold one channel and odd lanes the other.
struct LaneStatistics {
  float sum[max_lanes], energy[max_lanes], peak[max_lanes], rejected[max_lanes];
};

LaneStatistics reject_and_measure(float* samples, int count) {
  LaneStatistics result{};
  dispatch([samples, count, &result](auto /*lanes*/) {
    LaneStatistics lanes{};
    for (int first = 0; first < count; first += max_lanes) {
#pragma omp simd
      for (int lane = 0; lane < max_lanes; ++lane) {
        const float raw = samples[first + lane];
        const bool good = std::abs(raw) <= InputConditioner::absurd_magnitude;
        const float sample = good ? raw : 0;
        samples[first + lane] = sample;
        lanes.sum[lane] += sample;
        lanes.energy[lane] += sample * sample;
        lanes.peak[lane] = max(lanes.peak[lane], std::abs(sample));
        lanes.rejected[lane] += good ? 0.0F : 1.0F;
      }
    }
    result = lanes;
  });
  return result;
}

}  // namespace

InputConditioner::InputConditioner(const Framing& framing)
    : hop_(framing.hop), rate_(smoothing(framing.hop_seconds(), offset_seconds)) {}

void InputConditioner::track_offset(int channel, float mean, float power) {
  // A step that dwarfs the sound is followed at once; rumble, whose hops also have a mean, is not.
  const float variance = power - square(mean);
  const bool step = square(mean - offset_[channel]) > (started_ ? 25 : 4) * variance;
  offset_[channel] = step ? mean : mix(offset_[channel], mean, rate_);
}

InputLevels InputConditioner::condition(float* samples, int frames, bool remove_offset) {
  const LaneStatistics lanes = reject_and_measure(samples, 2 * frames);
  InputLevels levels;
  std::array<float, 2> sum{};
  std::array<float, 2> energy{};
  for (int lane = 0; lane < max_lanes; ++lane) {
    sum[lane % 2] += lanes.sum[lane];
    energy[lane % 2] += lanes.energy[lane];
    levels.peak[lane % 2] = max(levels.peak[lane % 2], lanes.peak[lane]);
    levels.rejected |= lanes.rejected[lane] > 0;
  }
  if (levels.silent()) {
    levels.offset = offset_;
    return levels;
  }

  const auto length = static_cast<float>(frames);
  const bool learn = frames == hop_ && !levels.rejected;
  std::array<float, 2> from{};
  std::array<float, 2> slope{};
  for (const int channel : {0, 1}) {
    if (learn) {
      track_offset(channel, sum[channel] / length, energy[channel] / length);
    }
    const float target = remove_offset ? offset_[channel] : 0;
    from[channel] = started_ ? removed_[channel] : target;
    slope[channel] = (target - from[channel]) / length;
    removed_[channel] = target;
  }
  started_ |= learn;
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
