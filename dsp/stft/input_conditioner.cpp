#include "stft/input_conditioner.h"

namespace dualmic {
namespace {

constexpr double offset_seconds = 0.5;

struct ChannelSums {
  std::array<float, 2> sum, energy, peak;
  bool rejected;
};

ChannelSums reject_and_measure(float* samples, int frames) {
  ChannelSums result{};
  dispatch([samples, frames, &result](auto lanes) {
    // Summed lane by lane, so even lanes hold one channel and odd lanes the other.
    constexpr int width = decltype(lanes)::value;
    float sum[width] = {};
    float energy[width] = {};
    float peak[width] = {};
    float rejected[width] = {};
    for (float* block = samples; block < samples + 2L * frames; block += width) {
#pragma omp simd
      for (int lane = 0; lane < width; ++lane) {
        const float raw = block[lane];
        const float sample = std::abs(raw) <= InputConditioner::absurd_magnitude ? raw : 0;
        block[lane] = sample;
        sum[lane] += sample;
        energy[lane] += sample * sample;
        peak[lane] = max(peak[lane], std::abs(sample));
        rejected[lane] += sample == raw ? 0.0F : 1.0F;
      }
    }
    ChannelSums total{};
#pragma GCC unroll 16
    for (int lane = 0; lane < width; ++lane) {
      total.sum[lane % 2] += sum[lane];
      total.energy[lane % 2] += energy[lane];
      total.peak[lane % 2] = max(total.peak[lane % 2], peak[lane]);
      total.rejected |= rejected[lane] > 0;
    }
    result = total;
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
  const auto [sum, energy, peak, rejected] = reject_and_measure(samples, frames);
  InputLevels levels{.peak = peak, .rejected = rejected};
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
