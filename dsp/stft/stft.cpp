#include "stft/stft.h"

#include <algorithm>
#include <numbers>

namespace dualmic {
namespace {

// Spectra have the scale of an unnormalised DFT of this size.
constexpr float reference_size = 512;
// Kernels run past the end of their range by less than this many floats.
constexpr int slack = 4 * max_lanes;

// Drops `count` floats from the start of `length`, and leaves zeros at the end.
void shift_out(Bins& samples, int length, int count) {
  float* start = samples.data();
  std::fill(std::copy(start + count, start + length, start), start + length, 0.0F);
}

// Copies (re, im) pairs, with steps of 1 or -1. A loop that steps down vectorises only if it moves each pair
// as one value.
template <std::ptrdiff_t FromStep, std::ptrdiff_t ToStep>
void copy_pairs(const float* from, float* to, int count) {
  using Pair [[gnu::may_alias]] = std::uint64_t;
  for_each_bin(count, [from, to](int k) {
    reinterpret_cast<Pair*>(to)[ToStep * k] = reinterpret_cast<const Pair*>(from)[FromStep * k];
  });
}

}  // namespace

Stft::Stft(const Framing& framing)
    : framing_(framing),
      fft_(framing.size),
      conditioner_(framing),
      window_(2 * framing.size),
      history_(2 * framing.size + slack),
      overlap_(2 * framing.size),
      fft_input_(2 * framing.size + slack),
      fft_output_(2 * framing.size + slack),
      spectra_{Spectrum(framing.bins()), Spectrum(framing.bins())},
      filtered_{Spectrum(framing.bins()), Spectrum(framing.bins())} {
  for (std::ptrdiff_t i = 0; i < framing.size; ++i) {
    const double phase = std::numbers::pi * (static_cast<double>(i) + 0.5) / framing.size;
    window_[2 * i] = window_[2 * i + 1] = static_cast<float>(std::sin(phase));
  }
  start_run();
}

void Stft::start_run() {
  history_.fill(0);
  overlap_.fill(0);
  filled_ = 0;
  whole_hops_ = 0;
  silent_hops_ = framing_.size / framing_.hop;
  held_ = 0;
}

std::size_t Stft::output_frames(std::size_t input_frames) const {
  return input_frames - std::min(input_frames, framing_.delay() - held_);
}

std::size_t Stft::process(const float* input, std::size_t frames, float* output, int channels,
                          FrameHandler& handler) {
  std::size_t written = 0;
  const auto emit = [&](int first, int count) {
    const int due = static_cast<int>(output_frames(count));
    held_ += count - due;
    copy_ready(first + count - due, due, output + written * channels, channels);
    written += due;
  };
  while (frames > 0) {
    const auto count = static_cast<int>(std::min(frames, frames_until_hop()));
    std::copy_n(input, 2 * count, newest_hop() + 2L * filled_);
    input += 2L * count;
    frames -= count;
    // The last sample of a hop releases the first of the next output hop, so the delay is size - 1.
    const int first = filled_ + 1;
    filled_ += count;
    emit(first, std::min(count, framing_.hop - first));
    if (filled_ == framing_.hop) {
      run_hop(channels, handler);
      emit(0, 1);
    }
  }
  return written;
}

std::size_t Stft::drain(float* output, int channels, FrameHandler& handler) {
  const auto total = static_cast<int>(held_);
  // Where the oldest held frame lies, counted from the start of the output hop that is ready.
  int position = filled_ + 1 + framing_.delay() - total;
  for (int written = 0; written < total; position = 0) {
    for (; position >= framing_.hop; position -= framing_.hop) {
      run_hop(channels, handler);
    }
    const int count = std::min(total - written, framing_.hop - position);
    copy_ready(position, count, output + static_cast<std::ptrdiff_t>(written) * channels, channels);
    written += count;
    if (written < total) {
      run_hop(channels, handler);
    }
  }
  start_run();
  return total;
}

void Stft::copy_ready(int first, int count, float* output, int channels) const {
  const float* ready = overlap_.data() + 2L * first;
  if (channels == 2) {
    std::copy_n(ready, 2 * count, output);
    return;
  }
#pragma omp simd
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    output[i] = ready[2 * i];
  }
}

void Stft::run_hop(int channels, FrameHandler& handler) {
  const FlushDenormals flush;
  const int hops = framing_.size / framing_.hop;
  const InputLevels levels = conditioner_.condition(newest_hop(), filled_, remove_offset_);
  rejected_samples_ |= levels.rejected;
  const bool whole = filled_ == framing_.hop && !levels.silent() && !levels.rejected;
  whole_hops_ = whole ? std::min(whole_hops_ + 1, hops) : 0;
  silent_hops_ = levels.silent() ? std::min(silent_hops_ + 1, hops) : 0;

  shift_out(overlap_, 2 * framing_.size, 2 * framing_.hop);
  if (silent_hops_ < hops) {
    analyse();
    const std::span<const float> samples(newest_hop(), 2UL * framing_.hop);
    synthesise(handler.filters_for({spectra_, samples, levels, whole_hops_ == hops}), channels);
  }
  shift_out(history_, 2 * framing_.size, 2 * framing_.hop);
  filled_ = 0;
}

// One complex transform holds both channels, as its real and imaginary parts.
void Stft::analyse() {
  const int size = framing_.size;
  for_each_bin(2 * size, [&](int i) { fft_input_[i] = history_[i] * window_[i]; });
  fft_.transform(fft_input_, fft_output_);
  fft_output_[2L * size] = fft_output_[0];
  fft_output_[2L * size + 1] = fft_output_[1];

  const float* rising = fft_output_.data();
  float* falling = fft_input_.data();
  const float scale = 0.5F * reference_size / static_cast<float>(size);
  const int bins = framing_.bins();
  copy_pairs<-1, 1>(rising + 2L * size, falling, bins);
  for_each_bin(bins, [=, this](int k) {
    const float weight = k < bins ? scale : 0;
    const Complex up{rising[2L * k], rising[2L * k + 1]};
    const Complex down{falling[2L * k], falling[2L * k + 1]};
    spectra_[0].set(k, weight * Complex{up.re + down.re, up.im - down.im});
    spectra_[1].set(k, weight * Complex{up.im + down.im, down.re - up.re});
  });
}

void Stft::synthesise(const OutputFilters& filters, int channels) {
  const int size = framing_.size;
  const int bins = framing_.bins();
  const auto apply = [&](const Filter& filter, Spectrum& result) {
    for_each_bin(bins, [&](int k) { result.set(k, filter.apply(k, spectra_[0][k], spectra_[1][k])); });
  };
  apply(filters.left, filtered_[0]);
  if (filters.split) {
    apply(filters.right, filtered_[1]);
    if (channels == 1) {
      for_each_bin(bins, [&](int k) { filtered_[0].set(k, filtered_[0][k] + filtered_[1][k]); });
    }
  }
  Spectrum& left = filtered_[0];
  Spectrum& right = filtered_[filters.split && channels == 2 ? 1 : 0];
  left.im[0] = right.im[0] = 0;
  if (size % 2 == 0) {
    left.im[bins - 1] = right.im[bins - 1] = 0;
  }

  // The spectrum of left + j right, reversed, so that the forward transform inverts it. The two loops
  // overrun into each other's half, so the few bins around the middle are then written again.
  float* rising = fft_input_.data();
  const auto write_rising = [&left, &right, rising](int k) {
    rising[2L * k] = left.re[k] + right.im[k];
    rising[2L * k + 1] = right.re[k] - left.im[k];
  };
  float* falling = fft_output_.data();
  for_each_bin(bins, write_rising);
  for_each_bin(bins, [&left, &right, falling](int k) {
    falling[2L * k] = left.re[k] - right.im[k];
    falling[2L * k + 1] = right.re[k] + left.im[k];
  });
  copy_pairs<1, -1>(falling, rising + 2L * size, bins);
  for (int k = size - padded(bins) + 1; k < bins; ++k) {
    write_rising(k);
  }
  fft_.transform(fft_input_, fft_output_);
  if (channels == 2 && !filters.split) {
    // The two parts of the transform are rounded differently, and the channels must be identical.
    float* pairs = fft_output_.data();
    for_each_bin(size, [pairs](int i) { pairs[2L * i + 1] = pairs[2L * i]; });
  }

  // The squared windows add up to size / (2 hop).
  const float scale = 2 * static_cast<float>(framing_.hop) / (reference_size * static_cast<float>(size));
  for_each_bin(2 * size, [=, this](int i) { overlap_[i] += scale * window_[i] * fft_output_[i]; });
}

}  // namespace dualmic
