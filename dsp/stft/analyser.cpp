#include "stft/analyser.h"

namespace dualmic {

Analyser::Analyser(const Framing& framing)
    : framing_(framing),
      transform_(framing.size),
      conditioner_(framing),
      history_(2 * framing.size + FrameTransform::slack),
      spectra_{Spectrum(framing.bins()), Spectrum(framing.bins())} {
  restart();
}

void Analyser::restart() {
  history_.fill(0);
  filled_ = 0;
  whole_hops_ = 0;
  silent_hops_ = framing_.size / framing_.hop;
}

// The history moves on only when the next hop begins, so that the last frame stays readable until then.
float* Analyser::start_hop() {
  if (filled_ == 0) {
    shift_by_hop(history_, framing_);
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
  const int hops = framing_.size / framing_.hop;
  const InputLevels levels = conditioner_.condition(newest, filled_, remove_offset_);
  const bool whole = filled_ == framing_.hop && !levels.silent() && !levels.rejected;
  whole_hops_ = whole ? std::min(whole_hops_ + 1, hops) : 0;
  silent_hops_ = levels.silent() ? std::min(silent_hops_ + 1, hops) : 0;
  filled_ = 0;
  if (silent_hops_ < hops) {
    transform();
  }
  return {spectra_, {newest, 2UL * framing_.hop}, levels, whole_hops_ == hops, silent_hops_ == hops};
}

void Analyser::transform() {
  const int size = framing_.size;
  for_each_bin(2 * size, [&](int i) { transform_.input[i] = history_[i] * transform_.window[i]; });
  transform_.run();
  float* rising = transform_.output.data();
  rising[2L * size] = rising[0];
  rising[2L * size + 1] = rising[1];

  float* falling = transform_.input.data();
  const float scale = 0.5F * FrameTransform::reference_size / static_cast<float>(size);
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

}  // namespace dualmic
