#include "engine/enhancer.h"

#include "engine/back_to_back_processor.h"
#include "engine/mvdr_processor.h"
#include "settings/parameters.h"

namespace dualmic {

Enhancer::Enhancer(const Settings& settings, Profile profile, int rate)
    : profile_(std::move(profile)), settings_(settings) {
  take_settings(settings);
  start(Framing::nearest(rate, settings_.frame_duration, settings_.overlap));
}

void Enhancer::take_settings(const Settings& settings) { settings_ = with_tuning(settings, profile_.tuning); }

void Enhancer::start(Framing framing) {
  stft_ = std::make_unique<Stft>(framing);
  monitor_ = std::make_unique<faults::Monitor>(framing);
  treatment_ = std::make_unique<faults::Treatment>(framing);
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
  monitor_->expect(faults::Expectation::from(settings_, profile_));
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
  // Bypass leaves any DC offset in, which would mislead the monitor.
  if (!settings_.bypass) {
    monitor_->observe(frame);
  }
  // The processor does run in bypass, so that it is up to date when bypass ends.
  if (monitor_->can_learn_from(frame)) {
    treatment_->design(monitor_->remedy(), settings_.primary_channel, frame, *processor_, *filters_);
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
