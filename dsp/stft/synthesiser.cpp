#include "stft/synthesiser.h"

namespace dualmic {

float filtered_power(int bins, const Spectra& spectra, const OutputFilters& filters) {
  const auto power = [&](const Filter& filter) {
    return sum_over_bins(bins, [&](int k) { return norm(filter.apply(k, spectra[0][k], spectra[1][k])); });
  };
  const float sum = power(filters.left) + (filters.split() ? power(filters.right) : 0);
  return filters.layout == OutputLayout::image ? sum / 2 : sum;
}

Synthesiser::Synthesiser(const Framing& framing)
    : framing_(framing),
      transform_(framing.size),
      overlap_(2 * framing.size),
      filtered_{Spectrum(framing.bins()), Spectrum(framing.bins())} {}

void Synthesiser::add(const Frame& frame, const OutputFilters& filters, int channels) {
  shift_by_hop(overlap_, framing_);
  if (frame.silent) {
    return;
  }
  const int size = framing_.size;
  const int bins = framing_.bins();
  const Spectra& spectra = frame.spectra;
  if (filters.earlier_gain != 1) {
    for_each_bin(2 * size, [this, gain = filters.earlier_gain](int i) { overlap_[i] *= gain; });
  }
  const auto apply = [&](const Filter& filter, Spectrum& result) {
    for_each_bin(bins, [&](int k) { result.set(k, filter.apply(k, spectra[0][k], spectra[1][k])); });
  };
  apply(filters.left, filtered_[0]);
  if (filters.split()) {
    apply(filters.right, filtered_[1]);
    if (channels == 1) {
      for_each_bin(bins, [&](int k) { filtered_[0].set(k, filtered_[0][k] + filtered_[1][k]); });
    }
  }
  invert(filtered_[0], filtered_[filters.split() && channels == 2 ? 1 : 0]);
  if (channels == 2 && !filters.split()) {
    // The two parts of the transform are rounded differently, and the channels must be identical.
    float* pairs = transform_.output.data();
    for_each_bin(size, [pairs](int i) { pairs[2L * i + 1] = pairs[2L * i]; });
  }

  // The squared windows add up to size / (2 hop).
  const float scale =
      2 * static_cast<float>(framing_.hop) / (FrameTransform::reference_size * static_cast<float>(size));
  for_each_bin(2 * size,
               [=, this](int i) { overlap_[i] += scale * transform_.window[i] * transform_.output[i]; });
}

void Synthesiser::invert(Spectrum& left, Spectrum& right) {
  const int size = framing_.size;
  const int bins = framing_.bins();
  left.im[0] = right.im[0] = 0;
  if (size % 2 == 0) {
    left.im[bins - 1] = right.im[bins - 1] = 0;
  }

  // The spectrum of left + j right, reversed, so that the forward transform inverts it. The two loops
  // overrun into each other's half, so the few bins around the middle are then written again.
  float* rising = transform_.input.data();
  const auto write_rising = [&left, &right, rising](int k) {
    rising[2L * k] = left.re[k] + right.im[k];
    rising[2L * k + 1] = right.re[k] - left.im[k];
  };
  float* falling = transform_.output.data();
  for_each_bin(bins, write_rising);
  for_each_bin(bins, [&left, &right, falling](int k) {
    falling[2L * k] = left.re[k] - right.im[k];
    falling[2L * k + 1] = right.re[k] + left.im[k];
  });
  copy_pairs<1, -1>(falling, rising + 2L * size, bins);
  for (int k = size - padded(bins) + 1; k < bins; ++k) {
    write_rising(k);
  }
  transform_.run();
}

void Synthesiser::read(int first, int count, float* output, int channels) const {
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

}  // namespace dualmic
