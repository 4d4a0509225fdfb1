#include "stft/analyser.h"

#include "core/shared_table.h"

namespace dualmic {
namespace {

// Kernels run past the end of their range by less than this many floats.
constexpr int slack = 4 * max_lanes;

// Copies (re, im) pairs, from `last` downwards. Such a loop vectorises only if it moves each pair as one
// value.
void copy_pairs_reversed(const float* last, float* to, int count) {
  using Pair [[gnu::may_alias]] = std::uint64_t;
  for_each_bin(count, [last, to](int k) {
    reinterpret_cast<Pair*>(to)[k] = reinterpret_cast<const Pair*>(last)[-static_cast<std::ptrdiff_t>(k)];
  });
}

}  // namespace

Analyser::Analyser(const Framing& framing)
    : framing_(framing),
      window_(shared_table<Window>(framing)),
      fft_(framing.size),
      history_(2 * framing.size + slack),
      windowed_(history_),
      transformed_(history_),
      conditioner_(framing),
      spectra_{Spectrum(framing.bins()), Spectrum(framing.bins())} {
  restart();
}

void Analyser::restart() {
  history_.fill(0);
  filled_ = 0;
  whole_hops_ = 0;
  silent_hops_ = framing_.span / framing_.hop;
}

// The history moves on only when the next hop begins, so that the last frame stays readable until then.
float* Analyser::start_hop() {
  if (filled_ == 0) {
    std::copy(&history_[2L * framing_.hop], &history_[2L * framing_.size], history_.data());
  }
  return history_.data() + 2L * (framing_.size - framing_.hop);
}

void Analyser::add(const float* input, int frames, int channels, std::array<int, 2> pair) {
  if (frames == 0) {
    return;
  }
  float* target = start_hop() + 2L * filled_;
  filled_ += frames;
  if (channels == 2 && pair[0] == 0) {
    std::copy_n(input, 2 * frames, target);
    return;
  }
  for (std::ptrdiff_t i = 0; i < frames; ++i) {
    target[2 * i] = input[channels * i + pair[0]];
    target[2 * i + 1] = input[channels * i + pair[1]];
  }
}

Frame Analyser::analyse() {
  float* newest = start_hop();
  std::fill(newest + 2L * filled_, newest + 2L * framing_.hop, 0.0F);
  const int hops = framing_.span / framing_.hop;
  const InputLevels levels = conditioner_.condition(newest, filled_, remove_offset_);
  const bool padded = filled_ < framing_.hop;
  const bool whole = !padded && !levels.silent() && !levels.spoiled;
  // Silence may lie before the span, as it does when a stream starts. Spoiled sound must leave altogether.
  const int older_hops = levels.spoiled ? (framing_.size - framing_.span) / framing_.hop : 0;
  whole_hops_ = whole ? std::min(whole_hops_ + 1, hops) : std::min(whole_hops_, -older_hops);
  silent_hops_ = levels.silent() ? std::min(silent_hops_ + 1, hops) : 0;
  filled_ = 0;
  if (silent_hops_ < hops) {
    transform();
  }
  return {spectra_, {newest, 2UL * framing_.hop}, levels, whole_hops_ == hops, padded, silent_hops_ == hops};
}

void Analyser::transform() {
  const int size = framing_.size;
  for_each_bin(2 * size,
               [this, &window = window_->analysis](int i) { windowed_[i] = history_[i] * window[i]; });
  fft_.transform(windowed_, transformed_);
  float* rising = transformed_.data();
  rising[2L * size] = rising[0];
  rising[2L * size + 1] = rising[1];

  float* falling = windowed_.data();
  const float scale = 0.5F * reference_size / static_cast<float>(size);
  const int bins = framing_.bins();
  copy_pairs_reversed(rising + 2L * size, falling, bins);
  for_each_bin(bins, [=, this](int k) {
    const float weight = k < bins ? scale : 0;
    const Complex up{rising[2L * k], rising[2L * k + 1]};
    const Complex down{falling[2L * k], falling[2L * k + 1]};
    spectra_[0].set(k, weight * Complex{up.re + down.re, up.im - down.im});
    spectra_[1].set(k, weight * Complex{up.im + down.im, down.re - up.re});
  });
}

}  // namespace dualmic
