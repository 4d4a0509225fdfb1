#include "faults/waveform.h"

namespace dualmic::faults {
namespace {

constexpr float flat_swing = 4e-5F;  // a little over one step of 16 bits
constexpr float flat_ratio = 30;
constexpr float click_ratio = 4;
constexpr float click_crest = 6;
constexpr float faintest_click = 1e-3F;
constexpr float lowest_ceiling = 0.002F;
constexpr float faint_ceiling = 0.1F;
constexpr float least_corner = 3e-4F;

struct Spread {
  float swing;  // the furthest that a sample lies from the mean
  float deviation;
};

std::array<Spread, 2> spread_of(std::span<const float> interleaved) {
  std::array<Spread, 2> result{};
  dispatch([interleaved, &result](auto /*lanes*/) {
    // Even lanes hold one channel and odd lanes the other. A last, partial vector overlaps the one before.
    float low[max_lanes] = {};
    float high[max_lanes] = {};
    float sum[max_lanes] = {};
    float energy[max_lanes] = {};
    float origin[max_lanes];
    for (int lane = 0; lane < max_lanes; ++lane) {
      origin[lane] = interleaved[lane % 2];
    }
    const auto count = static_cast<int>(interleaved.size());
    for (int first = 0; first < count; first += max_lanes) {
      const float* samples = interleaved.data() + std::min(first, count - max_lanes);
#pragma omp simd
      for (int lane = 0; lane < max_lanes; ++lane) {
        const float sample = samples[lane] - origin[lane];
        low[lane] = min(low[lane], sample);
        high[lane] = max(high[lane], sample);
        sum[lane] += sample;
        energy[lane] += sample * sample;
      }
    }
    const float frames = 0.5F * static_cast<float>(padded(count));
    for (int channel = 0; channel < 2; ++channel) {
      for (int lane = channel + 2; lane < max_lanes; lane += 2) {
        low[channel] = min(low[channel], low[lane]);
        high[channel] = max(high[channel], high[lane]);
        sum[channel] += sum[lane];
        energy[channel] += energy[lane];
      }
      const float mean = sum[channel] / frames;
      result[channel] = {max(high[channel] - mean, mean - low[channel]),
                         std::sqrt(max(energy[channel] / frames - square(mean), 0))};
    }
  });
  return result;
}

// The share of samples on straight stretches at the peak. Rounding also flattens the tops of faint, slow
// waves, but briefly and with no corner.
float clipped_share(const Frame& frame, int channel) {
  const std::span<const float> samples = frame.newest_hop;
  const float peak = frame.levels.peak[channel];
  const float offset = frame.levels.offset[channel];
  const int shortest_run = peak > faint_ceiling ? 1 : 3;
  int count = 0;
  int run = 0;
  for (std::size_t i = 2 + channel; i + 2 < samples.size(); i += 2) {
    const float bend = std::abs(samples[i - 2] - 2 * samples[i] + samples[i + 2]);
    if (std::abs(samples[i] + offset) > 0.95F * peak && bend < 1e-6F * peak) {
      ++run;
    } else {
      count += run >= shortest_run && bend > least_corner ? run + 2 : 0;
      run = 0;
    }
  }
  return 2 * static_cast<float>(count) / static_cast<float>(samples.size());
}

}  // namespace

std::array<WaveformSigns, 2> Waveform::inspect(const Frame& frame) {
  const InputLevels& levels = frame.levels;
  std::array<WaveformSigns, 2> signs;
  // The peaks are known already, and in most hops they rule everything out.
  std::array<float, 2> swing{};
  for (const int channel : {0, 1}) {
    const float peak = levels.peak[channel];
    swing[channel] = max(peak - std::abs(levels.offset[channel]), 0);
    const bool repeated = peak == previous_peak_[channel] || peak == highest_peak_[channel];
    if (repeated && swing[channel] > lowest_ceiling) {
      signs[channel].clipped_share = clipped_share(frame, channel);
    }
    previous_peak_[channel] = peak;
    highest_peak_[channel] = max(highest_peak_[channel], peak);
  }
  if (max(swing[0], swing[1]) > click_ratio * min(swing[0], swing[1]) &&
      frame.newest_hop.size() >= max_lanes) {
    const std::array spread = spread_of(frame.newest_hop);
    swing = {spread[0].swing, spread[1].swing};
    for (const int channel : {0, 1}) {
      // A sound that has only just begun may not have reached both microphones yet.
      const float other = min(swing[1 - channel], previous_swing_[1 - channel]);
      signs[channel].flat = swing[channel] < flat_swing && other > flat_ratio * swing[channel];
      signs[channel].click = swing[channel] > max(click_ratio * swing[1 - channel], faintest_click) &&
                             swing[channel] > click_crest * spread[channel].deviation;
    }
  }
  previous_swing_ = swing;
  return signs;
}

}  // namespace dualmic::faults
