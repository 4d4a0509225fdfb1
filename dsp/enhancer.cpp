#include "enhancer.h"

#include "backtoback/processor.h"
#include "mvdr/processor.h"
#include "settings/parameters.h"

namespace dualmic {
namespace {

void scale(int bins, float gain, const ComplexBins& values, ComplexBins& result) {
  for_each_bin(bins, [gain, &values, &result](int k) { result.set(k, gain * values[k]); });
}

}  // namespace

Enhancer::Enhancer(const Settings& settings, Profile profile, int rate)
    : profile_(std::move(profile)), settings_(settings) {
  take_settings(settings);
  start(Framing::nearest(rate, settings_.frame_duration, settings_.overlap));
}

void Enhancer::take_settings(const Settings& settings) { settings_ = with_tuning(settings, profile_.tuning); }

void Enhancer::start(Framing framing) {
  stft_ = std::make_unique<Stft>(framing);
  monitor_ = std::make_unique<health::Monitor>(framing);
  repaired_ = std::make_unique<Spectrum>(framing.bins());
  if (settings_.method == Method::back_to_back) {
    processor_ = std::make_unique<backtoback::Processor>(framing, profile_);
  } else {
    processor_ = std::make_unique<mvdr::Processor>(framing, profile_);
  }
  filters_ = std::make_unique<OutputFilters>(framing.bins());
  passthrough_ = std::make_unique<OutputFilters>(framing.bins());
  has_filters_ = false;
  update(settings_);
}

void Enhancer::reset() { start(framing()); }

void Enhancer::update(const Settings& settings) {
  take_settings(settings);
  monitor_->expect(health::Expectation::from(settings_, profile_));
  processor_->update(settings_);
  stft_->set_remove_offset(!settings_.bypass);
  if (passthrough_->left.second.re[0] != static_cast<float>(settings_.primary_channel)) {
    passthrough_->left.swap_inputs();
  }
}

std::size_t Enhancer::process(const float* input, std::size_t frames, float* output, int channels) {
  return stft_->process(input, frames, output, channels, *this);
}

std::size_t Enhancer::drain(float* output, int channels) { return stft_->drain(output, channels, *this); }

void Enhancer::design_filters(const Frame& frame) {
  const health::Remedy& remedy = monitor_->remedy();
  const Spectrum& reference = frame.spectra[remedy.reference];
  const Spectrum& other = frame.spectra[1 - remedy.reference];
  const int bins = framing().bins();
  if (remedy.alone) {
    processor_->process_alone(reference, *filters_);
  } else if (remedy.gain != 1) {
    scale(bins, remedy.gain, other, *repaired_);
    processor_->process(reference, *repaired_, *filters_);
    scale(bins, remedy.gain, filters_->left.second, filters_->left.second);
    if (filters_->split) {
      scale(bins, remedy.gain, filters_->right.second, filters_->right.second);
    }
  } else {
    processor_->process(reference, other, *filters_);
  }
  if (remedy.reference == 1) {
    filters_->left.swap_inputs();
    filters_->right.swap_inputs();
  }
  has_filters_ = true;
}

const OutputFilters& Enhancer::filters_for(const Frame& frame) {
  // Bypass leaves any DC offset in, which would mislead the monitor.
  if (!settings_.bypass) {
    monitor_->observe(frame);
  }
  // The processor does run in bypass, so that it is up to date when bypass ends.
  if (monitor_->can_learn_from(frame)) {
    design_filters(frame);
  }
  // Overlapping windows fade from one frame's filters to the next, so no switch clicks.
  const OutputFilters& filters = settings_.bypass || !has_filters_ ? *passthrough_ : *filters_;
  if (observer_ != nullptr) {
    observer_->observe(frame, filters, *processor_);
  }
  return filters;
}

}  // namespace dualmic
