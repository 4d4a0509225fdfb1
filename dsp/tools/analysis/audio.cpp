#include "tools/analysis/audio.h"

#include <algorithm>
#include <bit>

#include "stft/fft.h"

namespace dualmic::offline {

Mono take_first(Mono& samples, std::size_t count) {
  const auto end = samples.begin() + static_cast<std::ptrdiff_t>(count);
  Mono first(samples.begin(), end);
  samples.erase(samples.begin(), end);
  return first;
}

Mono Stereo::channel(int index) const {
  Mono mono(frames());
  for (std::size_t i = 0; i < mono.size(); ++i) {
    mono[i] = at(i, index);
  }
  return mono;
}

double Stereo::power(int channel) const {
  const std::size_t count = frames();
  double energy = 0;
#pragma omp simd reduction(+ : energy)
  for (std::size_t i = 0; i < count; ++i) {
    energy += square(at(i, channel));
  }
  return count > 0 ? energy / static_cast<double>(count) : 0;
}

void Stereo::scale(double gain) {
  const std::size_t count = samples.size();
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    samples[i] *= static_cast<float>(gain);
  }
}

void Stereo::add(const Stereo& other, double gain) {
  const std::size_t count = std::min(samples.size(), other.samples.size());
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    samples[i] += static_cast<float>(gain) * other.samples[i];
  }
}

// Overlap-add, with the two channels as the real and imaginary parts of one response.
Stereo convolve(std::span<const float> signal, const Stereo& response, std::size_t frames) {
  const std::size_t taps = response.frames();
  const std::size_t size = std::bit_ceil(std::max<std::size_t>(2 * taps, 1024));
  const std::size_t block = size - taps;
  const auto floats = static_cast<int>(2 * size);
  const Fft fft(static_cast<int>(size));
  Bins input(floats);
  Bins output(floats);
  Bins transfer(floats);
  std::ranges::copy(response.samples, input.data());
  fft.transform(input, transfer);

  Stereo result{response.rate, std::vector<float>(2 * frames)};
  const float scale = 1 / static_cast<float>(size);
  for (std::size_t start = 0; start < std::min(frames, signal.size()); start += block) {
    const auto part = signal.subspan(start, std::min(block, signal.size() - start));
    if (std::ranges::all_of(part, [](float sample) { return sample == 0; })) {
      continue;
    }
    input.fill(0);
    for (std::size_t i = 0; i < part.size(); ++i) {
      input.data()[2 * i] = part[i];
    }
    fft.transform(input, output);
    // Swapping the real and imaginary parts, before and after, inverts the transform.
    for_each_bin(static_cast<int>(size), [&, scale](int k) {
      const Complex product = scale * (Complex{output[2L * k], output[2L * k + 1]} *
                                       Complex{transfer[2L * k], transfer[2L * k + 1]});
      input[2L * k] = product.im;
      input[2L * k + 1] = product.re;
    });
    fft.transform(input, output);
    const std::size_t count = std::min(size, frames - start);
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) {
      result.at(start + i, 0) += output.data()[2 * i + 1];
      result.at(start + i, 1) += output.data()[2 * i];
    }
  }
  return result;
}

}  // namespace dualmic::offline
