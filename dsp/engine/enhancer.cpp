#include "engine/enhancer.h"

#include <utility>

#include "core/error.h"
#include "engine/back_to_back_processor.h"
#include "engine/mvdr_processor.h"
#include "settings/parameters.h"

namespace dualmic {

std::unique_ptr<Processor> make_processor(Method method, const Framing& framing, const Profile& profile) {
  if (method == Method::back_to_back) {
    return std::make_unique<BackToBackProcessor>(framing, profile);
  }
  return std::make_unique<MvdrProcessor>(framing, profile);
}

Enhancer::Stages::Stages(const Settings& settings, const Framing& framing, const Profile& profile)
    : analyser(framing),
      watch(framing),
      repair(framing.bins()),
      processor(make_processor(settings.method, framing, profile)),
      synthesiser(framing),
      filters(framing.bins()),
      passthrough(framing.bins()) {
  if (settings.stereo_image) {
    image.emplace(framing);
  }
  passthrough.right.swap_inputs();
}

Enhancer::Enhancer(const Settings& settings, Profile profile, int rate)
    : profile_(std::move(profile)),
      settings_(with_tuning(settings, profile_.tuning)),
      framing_(Framing::nearest(rate, settings_.frame_duration, settings_.overlap)) {
  reset();
}

void Enhancer::reset() {
  stages_ = std::make_unique<Stages>(settings_, framing_, profile_);
  held_ = 0;
  settling_hops_ = 0;
  update(settings_);
  stages_->processor->update(settings_);  // the first design is the slowest
  stages_->settings_changed = false;
}

void Enhancer::update(const Settings& settings) {
  const Settings before = std::exchange(settings_, with_tuning(settings, profile_.tuning));
  for (const Parameter& parameter : parameters(settings_.method)) {
    if (!parameter.live) {
      parameter.field.set(settings_, parameter.field.get(before));
    }
  }
  stages_->analyser.set_remove_offset(!settings_.bypass);
  stages_->watch.monitor.update(settings_, profile_);
  stages_->settings_changed = true;
}

void Enhancer::set_passthrough(bool both) {
  OutputFilters& passthrough = stages_->passthrough;
  passthrough.layout = both ? OutputLayout::image : OutputLayout::same;
  if (passthrough.left.second.re[0] != static_cast<float>(both ? 0 : settings_.primary_channel)) {
    passthrough.left.swap_inputs();
  }
}

void Enhancer::set_input_channels(int count) {
  if (count < 1) {
    throw Error("the input must have at least one channel, not " + std::to_string(count));
  }
  if (const int needed = settings_.input_channels.channels_needed(); count < needed) {
    throw Error("input-channels names channel " + std::to_string(needed - 1) + ", but the input's last is " +
                std::to_string(count - 1));
  }
  input_channels_ = count;
}

faults::Remedy Enhancer::remedy() const {
  if (input_channels_ == 1 || settling_hops_ > 0) {
    return {.reference = settings_.primary_channel, .alone = true};
  }
  return stages_->watch.monitor.remedy();
}

void Enhancer::run_hop(int channels) {
  const FlushDenormals flush;
  Stages& stages = *stages_;
  const Frame frame = stages.analyser.analyse();
  const bool with_image = stages.image && channels == 2 && !looks(settings_, backtoback::Look::both);
  set_passthrough(with_image);
  stages.filters.earlier_gain = 1;
  stages.rejected_samples |= frame.levels.rejected;
  settling_hops_ = input_channels_ == 1 ? framing_.size / framing_.hop + 1 : std::max(settling_hops_ - 1, 0);
  if (!frame.silent) {
    // Bypass leaves any DC offset in, which would mislead the monitor.
    if (watches_pair() && settling_hops_ == 0 && !settings_.bypass) {
      stages.watch.observe(frame);
    }
    // The processor does run in bypass, so that it is up to date when bypass ends.
    if (frame.complete) {
      design_filters(frame, with_image);
    }
    if (observer_ != nullptr) {
      observer_->observe(frame, filters(), stages.processor->talker_presence());
    }
  }
  // Overlapping windows fade from one frame's filters to the next, so no switch clicks.
  stages.synthesiser.add(frame, filters(), channels);
}

void Enhancer::add_image(const faults::Microphones& microphones) {
  OutputFilters& filters = stages_->filters;
  const bool rear = looks(settings_, backtoback::Look::rear);
  if (rear) {  // the filter then reproduces the voices in its second input
    filters.left.swap_inputs();
    stages_->image->derive(*microphones.other, microphones.reference, filters.left, filters.right);
    filters.left.swap_inputs();
    filters.right.swap_inputs();
  } else {
    stages_->image->derive(microphones.reference, *microphones.other, filters.left, filters.right);
  }
  if (rear != (remedy().reference == 1)) {
    std::swap(filters.left, filters.right);
  }
  filters.layout = OutputLayout::image;
}

void Enhancer::design_filters(const Frame& frame, bool with_image) {
  Stages& stages = *stages_;
  if (std::exchange(stages.settings_changed, false)) {
    stages.processor->update(settings_);
  }
  const faults::Microphones microphones = stages.repair.repair(frame.spectra, remedy());
  stages.filters.layout = OutputLayout::same;
  stages.processor->process(microphones.reference, microphones.other, stages.filters);
  if (with_image && microphones.other != nullptr) {
    add_image(microphones);
  }
  stages.repair.restore(stages.filters);
  if (!std::exchange(stages.has_filters, true)) {
    // The frames before the first whole one had no filter. None of their sound has left yet, so it can still
    // be turned down as far as this frame is, and noise does not open the stream with a burst.
    const float before = filtered_power(framing_.bins(), frame.spectra, stages.passthrough);
    stages.filters.earlier_gain = std::sqrt(
        min(filtered_power(framing_.bins(), frame.spectra, stages.filters) / (before + tiny_power), 1));
  }
}

const OutputFilters& Enhancer::filters() const {
  return settings_.bypass || !stages_->has_filters ? stages_->passthrough : stages_->filters;
}

std::size_t Enhancer::output_frames(std::size_t input_frames) const {
  return input_frames - std::min(input_frames, framing_.delay() - held_);
}

std::size_t Enhancer::process(const float* input, std::size_t frames, float* output, int channels) {
  set_input_channels(input_channels_);  // the first count may not fit input-channels either
  std::size_t written = 0;
  const auto emit = [&](int first, int count) {
    const int due = static_cast<int>(output_frames(count));
    held_ += count - due;
    stages_->synthesiser.read(first + count - due, due, output + written * channels, channels);
    written += due;
  };
  while (frames > 0) {
    // The last sample of a hop releases the first of the next output hop, so the delay is span - 1.
    const int first = framing_.hop - stages_->analyser.frames_until_hop() + 1;
    const auto count = static_cast<int>(std::min(frames, frames_until_hop()));
    stages_->analyser.add(input, count, input_channels_,
                          input_channels_ > 1 ? settings_.input_channels.both() : std::array{0, 0});
    input += static_cast<std::ptrdiff_t>(input_channels_) * count;
    frames -= count;
    emit(first, std::min(count, framing_.hop - first));
    if (frames_until_hop() == 0) {
      run_hop(channels);
      emit(0, 1);
    }
  }
  return written;
}

std::size_t Enhancer::drain(float* output, int channels) {
  const auto total = static_cast<int>(held_);
  // Where the oldest held frame lies, counted from the start of the output hop that is ready.
  int position = framing_.hop - stages_->analyser.frames_until_hop() + 1 + framing_.delay() - total;
  for (int written = 0; written < total;) {
    for (; position >= framing_.hop; position -= framing_.hop) {
      run_hop(channels);
    }
    const int count = std::min(total - written, framing_.hop - position);
    stages_->synthesiser.read(position, count, output + static_cast<std::ptrdiff_t>(written) * channels,
                              channels);
    written += count;
    position += count;
  }
  stages_->analyser.restart();
  stages_->synthesiser.restart();
  held_ = 0;
  return total;
}

}  // namespace dualmic
