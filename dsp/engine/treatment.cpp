#include "engine/treatment.h"

namespace dualmic::faults {
namespace {

constexpr double caution_seconds = 2;
constexpr float most_unprocessed = 0.8F;
constexpr float gain_jump = 1.3F;
constexpr float surely_noise = 0.04F;
constexpr float doubt_per_gain = 7;
constexpr float always_unprocessed = 0.25F;
constexpr float doubtful_gain = 0.8F;

void scale(int bins, float gain, const ComplexBins& values, ComplexBins& result) {
  for_each_bin(bins, [gain, &values, &result](int k) { result.set(k, gain * values[k]); });
}

}  // namespace

Treatment::Treatment(const Framing& framing)
    : bins_(framing.bins()),
      caution_step_(static_cast<float>(framing.hop_seconds() / caution_seconds)),
      repaired_(bins_) {}

void Treatment::design(const Remedy& remedy, int primary, const Frame& frame, Processor& processor,
                       OutputFilters& filters) {
  const int channel = remedy.exchanged ? 1 - primary : primary;
  const Spectrum& reference = frame.spectra[channel];
  const Spectrum& other = frame.spectra[1 - channel];
  if (remedy.alone) {
    processor.process_alone(reference, filters);
    if (processor.post_filter().kind() == PostFilterKind::learned) {
      favour_the_talker(filters.left);
    }
  } else if (remedy.gain != 1) {
    scale(bins_, remedy.gain, other, repaired_);
    processor.process(reference, repaired_, filters);
    scale(bins_, remedy.gain, filters.left.second, filters.left.second);
    if (filters.split) {
      scale(bins_, remedy.gain, filters.right.second, filters.right.second);
    }
  } else {
    processor.process(reference, other, filters);
  }
  ease_in(remedy, filters);
  if (channel == 1) {
    filters.left.swap_inputs();
    filters.right.swap_inputs();
  }
}

// One microphone cannot tell the talker from other voices, and the network then turns them all down. So
// its doubts go the talker's way: middling gains rise, and none is below -12 dB.
void Treatment::favour_the_talker(Filter& filter) const {
  for_each_bin(bins_, [&filter](int k) {
    const float gain = filter.first.re[k];
    const float doubt = clamp((gain - surely_noise) * doubt_per_gain, 0, 1);
    filter.first.re[k] = mix(max(gain, doubtful_gain * doubt), 1, always_unprocessed);
  });
}

// Before a fault was seen, the processor learned from it. Until it has unlearned that it may suppress the
// talker, so some of the good microphone passes unprocessed.
void Treatment::ease_in(const Remedy& remedy, OutputFilters& filters) {
  const float gain_change = remedy.gain / previous_.gain;
  const bool changed = remedy.exchanged != previous_.exchanged || remedy.alone != previous_.alone ||
                       (!remedy.alone && (gain_change > gain_jump || gain_change < 1 / gain_jump));
  previous_ = remedy;
  caution_ = changed ? 1 : max(caution_ - caution_step_, 0);
  if (caution_ == 0) {
    return;
  }
  const auto dilute = [&](Filter& filter, float unprocessed) {
    for_each_bin(bins_, [&filter, unprocessed, share = min(caution_, most_unprocessed)](int k) {
      filter.first.set(k, mix(filter.first[k], {unprocessed, 0}, share));
      filter.second.set(k, (1 - share) * filter.second[k]);
    });
  };
  dilute(filters.left, filters.split ? 0.5F : 1);
  if (filters.split) {
    dilute(filters.right, 0.5F);
  }
}

}  // namespace dualmic::faults
