#include "enhancer.h"

#include "mvdr/processor.h"
#include "settings/parameters.h"

namespace dualmic {

Enhancer::Enhancer(const Settings& settings, Profile profile, int rate)
    : profile_(std::move(profile)), settings_(settings) {
  take_settings(settings);
  start(Framing::nearest(rate, settings_.frame_duration, settings_.overlap));
}

void Enhancer::take_settings(const Settings& settings) {
  settings_ = settings;
  for (const auto& [name, value] : profile_.tuning) {
    for (const Parameter& parameter : parameters(settings.method)) {
      if (name == parameter.name && parameter.field.get(settings) == parameter.default_value) {
        parameter.field.set(settings_, value);
      }
    }
  }
}

void Enhancer::start(Framing framing) {
  stft_ = std::make_unique<Stft>(framing);
  processor_ = std::make_unique<mvdr::Processor>(framing, profile_);
  filters_ = std::make_unique<OutputFilters>(framing.bins());
  passthrough_ = std::make_unique<OutputFilters>(framing.bins());
  has_filters_ = false;
  update(settings_);
}

void Enhancer::reset() { start(framing()); }

void Enhancer::update(const Settings& settings) {
  take_settings(settings);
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

const OutputFilters& Enhancer::filters_for(const Frame& frame) {
  // The processor also runs in bypass, so that it is up to date when bypass ends.
  if (frame.complete) {
    const int primary = settings_.primary_channel;
    processor_->process(frame.spectra[primary], frame.spectra[1 - primary], *filters_);
    if (primary == 1) {
      filters_->left.swap_inputs();
      filters_->right.swap_inputs();
    }
    has_filters_ = true;
  }
  // Overlapping windows fade from one frame's filters to the next, so no switch clicks.
  const OutputFilters& filters = settings_.bypass || !has_filters_ ? *passthrough_ : *filters_;
  if (observer_ != nullptr) {
    observer_->observe(frame, filters, *processor_);
  }
  return filters;
}

}  // namespace dualmic
