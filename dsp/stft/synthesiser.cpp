#include "stft/synthesiser.h"

#include "core/shared_table.h"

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
      window_(shared_table<Window>(framing)),
      fft_(framing.size),
      spectrum_(2 * padded(framing.bins())),
      samples_(framing.size + max_lanes),
      left_(framing.span + framing.hop + max_lanes),
      difference_(left_) {}

void Synthesiser::restart() {
  left_.fill(0);
  difference_.fill(0);
  differing_hops_ = 0;
}

template <class Bin>
void Synthesiser::invert(const Bin& bin) {
  for_each_bin(framing_.bins(), [bin, pairs = spectrum_.data()](int k) {
    const Complex value = bin(k);
    pairs[2L * k] = value.re;
    pairs[2L * k + 1] = value.im;
  });
  fft_.transform(spectrum_, samples_);
}

// The sum moves on by a hop. The zeros that lie behind it come in, and the window's padding keeps them zero.
void Synthesiser::overlap_add(float earlier_gain, float gain, Bins& sum) const {
  // The products of the windows add up to span / (2 hop).
  const float scale =
      gain * 2 * static_cast<float>(framing_.hop) / (reference_size * static_cast<float>(framing_.span));
  // A hop is at least as long as any vector, so each element is read before it is written.
  for_each_bin(framing_.span, [scale, earlier_gain, now = sum.data(), before = sum.data() + framing_.hop,
                               window = window_->synthesis.data(),
                               samples = samples_.data() + framing_.size - framing_.span](int i) {
    now[i] = earlier_gain * before[i] + scale * window[i] * samples[i];
  });
}

void Synthesiser::add(const Frame& frame, const OutputFilters& filters, int channels) {
  const auto through = [&spectra = frame.spectra](const Filter& filter) {
    return [&spectra, &filter](int k) { return filter.apply(k, spectra[0][k], spectra[1][k]); };
  };
  const auto right_plus_left = [left = through(filters.left), right = through(filters.right)](float sign) {
    return [left, right, sign](int k) { return right(k) + sign * left(k); };
  };
  if (!frame.silent && filters.split() && channels == 1) {
    invert(right_plus_left(1));
  } else if (!frame.silent) {
    invert(through(filters.left));
  }
  overlap_add(filters.earlier_gain, frame.silent ? 0 : 1, left_);

  const bool differs = !frame.silent && filters.split() && channels == 2;
  if (differs) {
    invert(right_plus_left(-1));
    differing_hops_ = framing_.span / framing_.hop + 1;
  }
  if (differing_hops_ > 0) {
    --differing_hops_;
    overlap_add(filters.earlier_gain, differs ? 1 : 0, difference_);
  }
}

void Synthesiser::read(int first, int count, float* output, int channels) const {
  const float* left = left_.data() + first;
  if (channels == 1) {
    std::copy_n(left, count, output);
    return;
  }
  const float* difference = difference_.data() + first;
#pragma omp simd
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    output[2 * i] = left[i];
    output[2 * i + 1] = left[i] + difference[i];
  }
}

}  // namespace dualmic
