#include "tool/media/audio_stream.h"

#include <gst/app/gstappsink.h>
#include <gst/audio/audio.h>

#include <utility>

#include "tool/media/pipeline.h"

namespace dualmic::tool {

struct AudioStream::Parts {
  // The number of channels is left open, so that audioconvert neither mixes nor copies any.
  Parts(const std::string& name, int rate) : pipeline(name), converter(pipeline.add("audioconvert")) {
    GstElement* resampler = pipeline.add("audioresample");
    sink = pipeline.add("appsink");
    const CapsPtr caps(gst_caps_from_string("audio/x-raw,layout=interleaved,format=" GST_AUDIO_NE(F32)));
    if (rate != 0) {
      gst_caps_set_simple(caps.get(), "rate", G_TYPE_INT, rate, nullptr);
    }
    g_object_set(resampler, "quality", 8, nullptr);
    g_object_set(sink, "caps", caps.get(), "sync", FALSE, "max-buffers", 64, nullptr);
    link(converter, resampler);
    link(resampler, sink);
  }

  Pipeline pipeline;
  GstElement* converter;
  GstElement* sink;
};

namespace {

void link_first_sound(GstElement* /*decoder*/, GstPad* pad, GstElement* converter) {
  const ObjectPtr<GstPad> input(gst_element_get_static_pad(converter, "sink"));
  gst_pad_link(pad, input.get());
}

}  // namespace

void add_source_option(CommandLine& line, std::string& description) {
  line.add(
      {"source", "ELEMENT", "Record from a GStreamer source, such as pulsesrc or 'alsasrc device=hw:1'", 's'},
      description);
}

AudioStream AudioStream::from_file(const std::string& path, int rate) {
  auto parts = std::make_unique<Parts>(path, rate);
  GstElement* source = parts->pipeline.add_file_source();
  GstElement* decoder = parts->pipeline.add("decodebin");
  const CapsPtr sound(gst_caps_new_empty_simple("audio/x-raw"));
  g_object_set(decoder, "caps", sound.get(), "expose-all-streams", FALSE, nullptr);
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_first_sound), parts->converter);
  link(source, decoder);
  return AudioStream(std::move(parts));
}

AudioStream AudioStream::from_source(const std::string& description) {
  auto parts = std::make_unique<Parts>(description, 0);
  // A source that can give several channels is asked to; one that cannot is then found to be mono.
  GstElement* source = parts->pipeline.add_chain(
      description + " ! capsfilter caps=\"audio/x-raw,channels=[2,64];audio/x-raw\"");
  link(source, parts->converter);
  return AudioStream(std::move(parts));
}

AudioStream::AudioStream(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  parts_->pipeline.play();
  block_is_unread_ = pull();
  if (!block_is_unread_) {
    parts_->pipeline.fail_for_lack_of_sound();
  }
}

AudioStream::AudioStream(AudioStream&&) noexcept = default;
AudioStream::~AudioStream() = default;

const std::string& AudioStream::name() const { return parts_->pipeline.subject(); }

double AudioStream::expected_seconds() const {
  gint64 duration = 0;
  const bool known = gst_element_query_duration(parts_->sink, GST_FORMAT_TIME, &duration) != FALSE;
  return known && duration > 0 ? static_cast<double>(duration) / GST_SECOND : 0;
}

bool AudioStream::pull() {
  GstAppSink* sink = GST_APP_SINK(parts_->sink);
  for (block_.clear(); block_.empty();) {
    const SamplePtr sample(gst_app_sink_try_pull_sample(sink, 50 * GST_MSECOND));
    if (!sample) {
      parts_->pipeline.wait(0);
      if (gst_app_sink_is_eos(sink) != FALSE) {
        return false;
      }
      continue;
    }
    GstAudioInfo info;
    gst_audio_info_from_caps(&info, gst_sample_get_caps(sample.get()));
    if (rate_ != 0 && (info.rate != rate_ || info.channels != channels_)) {
      throw Error(name() + ": its sample rate or its channels change part of the way through");
    }
    rate_ = info.rate;
    channels_ = info.channels;
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    block_.resize(gst_buffer_get_size(buffer) / sizeof(float));
    gst_buffer_extract(buffer, 0, block_.data(), block_.size() * sizeof(float));
  }
  return true;
}

std::span<const float> AudioStream::next() {
  if (!std::exchange(block_is_unread_, false)) {
    pull();
  }
  return block_;
}

}  // namespace dualmic::tool
