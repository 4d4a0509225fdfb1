// Whole signals in memory, for offline work.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace dualmic::offline {

using Mono = std::vector<float>;

// Removes the first `count` samples, and returns them.
Mono take_first(Mono& samples, std::size_t count);

// Two interleaved channels: a recording, a part of a scene or an impulse response.
struct Stereo {
  int rate = 0;
  std::vector<float> samples;

  std::size_t frames() const { return samples.size() / 2; }
  float& at(std::size_t frame, int channel) { return samples[2 * frame + channel]; }
  float at(std::size_t frame, int channel) const { return samples[2 * frame + channel]; }

  Mono channel(int index) const;
  // Mean square.
  double power(int channel) const;
  void scale(double gain);
  // Adds as much of `other` as fits.
  void add(const Stereo& other, double gain = 1);
};

// A simulated response starts this long before the direct sound reaches the middle of the device.
inline constexpr double response_lead_seconds = 0.004;

// The first `frames` frames of a signal as heard through a two-channel response.
Stereo convolve(std::span<const float> signal, const Stereo& response, std::size_t frames);

}  // namespace dualmic::offline
