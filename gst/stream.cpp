#include "stream.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "profile/profile_file.h"

#define GST_CAT_DEFAULT (class_of(element_).debug)

namespace dualmic::gst {

Stream::Stream(Element* element) : element_(element) {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  const Options options = element->state->options.get();
  if (!options.input_channels_error.empty()) {
    throw Error(options.input_channels_error);
  }
  if (!options.profile.empty()) {
    profile_ = load_profile(options.profile, options.settings.method);
    element->state->options.set_tuning(profile_.tuning);
  }
}

void Stream::set_format(const GstAudioInfo& input, int output_channels) {
  const bool new_rate = input.rate != format_.rate;
  if (new_rate) {
    drain();
  }
  format_ = input;
  if (new_rate) {
    start_enhancer();
    timeline_.set_rate(input.rate);
  }
  enhancer_->set_input_channels(input.channels);
  const Framing& framing = enhancer_->framing();
  GST_INFO_OBJECT(element_, "frames of %d samples, every %d", framing.span, framing.hop);
  converter_ = std::make_unique<SampleConverter>(input.finfo,
                                                 std::max(input.channels * framing.hop, 2 * framing.span));
  input_.resize(static_cast<std::size_t>(input.channels) * framing.hop);
  output_.resize(2L * framing.span);
  output_channels_ = output_channels;
}

void Stream::start_enhancer() {
  reporter_.reset();
  enhancer_ = std::make_unique<Enhancer>(element_->state->options.get().settings, profile_, format_.rate);
  enhancer_->set_input_channels(format_.channels);
  take_options();
}

GstClockTime Stream::latency() const { return timeline_.duration(enhancer_->framing().delay()); }

GstFlowReturn Stream::process(GstBuffer* input, GstBuffer** output) {
  const InputSamples samples(input, format_);
  const bool empty = samples.frames() == 0;
  if (empty ? GST_BUFFER_IS_DISCONT(input) : timeline_.breaks_run(input)) {
    GST_DEBUG_OBJECT(element_, "a new run starts with %" GST_PTR_FORMAT, input);
    if (const GstFlowReturn result = drain(); result != GST_FLOW_OK) {
      return result;
    }
  }
  if (empty) {
    return GST_FLOW_OK;
  }
  if (segment_.rate < 0) {
    timeline_.allow_backwards();
  }
  timeline_.add_input(input, samples.frames());
  *output = (segment_.rate < 0 ? pass_primary(samples) : enhance(samples)).release();
  return GST_FLOW_OK;
}

Owned<GstBuffer> Stream::allocate(std::size_t frames) const {
  return Owned<GstBuffer>(
      gst_buffer_new_allocate(nullptr, frames * output_channels_ * format_.bpf / format_.channels, nullptr));
}

// A hop at a time, which keeps the floats in the cache and lets settings change within a buffer.
Owned<GstBuffer> Stream::enhance(const InputSamples& input) {
  const bool controlled = gst_object_has_active_control_bindings(GST_OBJECT_CAST(element_)) != FALSE;
  const std::size_t output_frames = enhancer_->output_frames(input.frames());
  Owned<GstBuffer> output = allocate(output_frames);
  {
    const Mapping mapping(output.get(), GST_MAP_WRITE);
    guint8* next = mapping.data();
    for (std::size_t done = 0; done < input.frames();) {
      const std::size_t left = input.frames() - done;
      if (controlled && left >= enhancer_->frames_until_hop()) {
        follow_controllers(timeline_.input_time(left - enhancer_->frames_until_hop()));
      }
      if (element_->state->options.take_change()) {
        take_options();
      }
      const std::size_t count = std::min<std::size_t>(
          {left, enhancer_->frames_until_hop(), reporter_ ? reporter_->frames_until_report() : left});
      converter_->read(input, done, static_cast<int>(count), input_.data());
      const std::size_t made = enhancer_->process(input_.data(), count, output_.data(), output_channels_);
      next = converter_->write(output_.data(), static_cast<int>(made) * output_channels_, next);
      if (reporter_) {
        reporter_->advance(count, timeline_.input_time(left), segment_);
      }
      warn_of_bad_input();
      done += count;
    }
  }
  if (output_frames == 0) {
    return nullptr;
  }
  timeline_.stamp_output(output.get(), output_frames);
  return output;
}

// Played backwards, each buffer is a fragment that nothing can be learned from.
Owned<GstBuffer> Stream::pass_primary(const InputSamples& input) {
  if (element_->state->options.take_change()) {
    take_options();
  }
  Owned<GstBuffer> output = allocate(input.frames());
  {
    const Mapping mapping(output.get(), GST_MAP_WRITE);
    guint8* next = mapping.data();
    const Settings& settings = enhancer_->settings();
    const int primary =
        format_.channels > 1 ? settings.input_channels.both().at(settings.primary_channel) : 0;
    const std::size_t most = enhancer_->framing().hop;
    for (std::size_t done = 0; done < input.frames(); done += most) {
      const auto count = static_cast<int>(std::min(input.frames() - done, most));
      converter_->read(input, done, count, input_.data());
      for (int i = 0; i < count * output_channels_; ++i) {
        const float sample = input_[format_.channels * (i / output_channels_) + primary];
        output_[i] = std::abs(sample) < InputConditioner::absurd_magnitude ? sample : 0;
      }
      next = converter_->write(output_.data(), count * output_channels_, next);
    }
  }
  timeline_.stamp_output(output.get(), input.frames());
  return output;
}

GstFlowReturn Stream::drain() {
  if (!enhancer_ || enhancer_->held() == 0) {
    timeline_.end_run();
    return GST_FLOW_OK;
  }
  const std::size_t frames = enhancer_->drain(output_.data(), output_channels_);
  Owned<GstBuffer> tail = allocate(frames);
  converter_->write(output_.data(), static_cast<int>(frames) * output_channels_,
                    Mapping(tail.get(), GST_MAP_WRITE).data());
  timeline_.stamp_output(tail.get(), frames);
  timeline_.end_run();
  warn_of_bad_input();
  if (reporter_) {
    reporter_->report(segment_);
  }
  const GstFlowReturn result = gst_pad_push(element_->parent.srcpad, tail.release());
  GST_DEBUG_OBJECT(element_, "drained %zu frames: %s", frames, gst_flow_get_name(result));
  return result;
}

void Stream::forget() {
  GST_DEBUG_OBJECT(element_, "forgetting what was learned");
  if (enhancer_) {
    start_enhancer();
  }
  timeline_.end_run();
  timeline_.restart_at(GST_CLOCK_TIME_NONE);
}

void Stream::before_event(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      drain();
      break;
    case GST_EVENT_GAP: {
      drain();
      GstClockTime start = 0;
      GstClockTime duration = 0;
      gst_event_parse_gap(event, &start, &duration);
      timeline_.restart_at(GST_CLOCK_TIME_IS_VALID(duration) ? start + duration : start);
      break;
    }
    case GST_EVENT_SEGMENT: {
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event, &segment);
      if (gst_segment_is_equal(segment, &segment_) == FALSE) {
        drain();
        timeline_.restart_at(GST_CLOCK_TIME_NONE);
        segment_ = *segment;
      }
      break;
    }
    case GST_EVENT_STREAM_START: {
      const char* id = nullptr;
      gst_event_parse_stream_start(event, &id);
      if (id != stream_id_) {
        drain();
        forget();
        stream_id_ = id;
        warnings_ = Warnings();
      }
      break;
    }
    case GST_EVENT_FLUSH_STOP:
      forget();
      break;
    default:
      break;
  }
}

void Stream::take_options() {
  const Options options = element_->state->options.get();
  enhancer_->update(options.settings);
  if (!options.post_messages) {
    reporter_.reset();
  } else {
    if (!reporter_) {
      reporter_ = std::make_unique<Reporter>(element_, *enhancer_);
    }
    reporter_->update(enhancer_->settings(), options.interval);
  }
}

void Stream::follow_controllers(GstClockTime time) {
  if (segment_.format != GST_FORMAT_TIME) {
    return;
  }
  const GstClockTime stream_time = gst_segment_to_stream_time(&segment_, GST_FORMAT_TIME, time);
  if (GST_CLOCK_TIME_IS_VALID(stream_time)) {
    gst_object_sync_values(GST_OBJECT_CAST(element_), stream_time);
  }
}

void Stream::warn_of_bad_input() {
  while (const std::optional<std::string> warning = warnings_.next(*enhancer_)) {
    post_warning(element_, *warning);
  }
}

}  // namespace dualmic::gst
