#include "tool/media/audio_stream.h"

#include <gst/app/gstappsink.h>
#include <gst/audio/audio.h>

#include <atomic>
#include <utility>

#include "core/framing.h"
#include "tool/cli/text.h"
#include "tool/media/completeness.h"
#include "tool/media/pipeline.h"

namespace dualmic::tool {

namespace {

GstPadProbeReturn open_segment(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
  if (GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info); GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    GstSegment segment;
    gst_event_copy_segment(event, &segment);
    segment.start = 0;
    GST_PAD_PROBE_INFO_DATA(info) = gst_event_new_segment(&segment);
    gst_event_unref(event);
  }
  return GST_PAD_PROBE_OK;
}

}  // namespace

struct AudioStream::Parts {
  // The number of channels is left open, so that audioconvert neither mixes nor copies any.
  Parts(const std::string& name, const Filter& filter)
      : pipeline(name), converter(pipeline.add("audioconvert")), sink(pipeline.add("appsink")) {
    gst_util_set_object_arg(G_OBJECT(sink), "caps",
                            "audio/x-raw,layout=interleaved,format=" GST_AUDIO_NE(F32));
    g_object_set(sink, "sync", FALSE, "max-buffers", 64, nullptr);
    link(filter ? filter(pipeline, converter) : converter, sink);
  }
  ~Parts() { pipeline.stop(); }

  static gboolean on_format(GstElement* /*parser*/, GstPad* /*pad*/, GstCaps* caps, Parts* parts) {
    if (gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/mpegts") != FALSE) {
      parts->transport_stream = true;
    }
    return TRUE;
  }

  static void on_track(GstElement* /*parser*/, GstPad* pad, Parts* parts) {
    if (media_type(pad).starts_with("audio/") && parts->sound_tracks++ == parts->wanted_track) {
      // Its demuxer starts where some other track does, and would have the sound before that cut off.
      if (parts->transport_stream) {
        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, open_segment, nullptr, nullptr);
      }
      link(pad, parts->decoder);
    }
  }

  static void on_decoded(GstElement* /*decoder*/, GstPad* pad, Parts* parts) { link(pad, parts->converter); }

  // A track that nothing is linked to is all that GStreamer sees of a file without the wanted one.
  void check_for_failure() {
    try {
      pipeline.wait(0);
    } catch (const UnusedStream&) {
      if (sound_tracks == 0) {
        pipeline.fail_for_lack_of_sound();
      }
      if (sound_tracks <= wanted_track) {
        throw Error(formatted("%s: it has no sound track %d; the last is %d", pipeline.subject().c_str(),
                              wanted_track, sound_tracks - 1));
      }
      throw;
    }
  }

  Pipeline pipeline;
  GstElement* converter;
  GstElement* sink;
  GstElement* decoder = nullptr;
  int wanted_track = 0;
  std::atomic<int> sound_tracks = 0;
  bool transport_stream = false;
  double declared_seconds = 0;
};

void add_source_option(CommandLine& line, std::string& description) {
  line.add(
      {"source", "ELEMENT", "Record from a GStreamer source, such as pulsesrc or 'alsasrc device=hw:1'", 's'},
      description);
}

void add_track_option(CommandLine& line, int& track) {
  line.add({"track", "NUMBER", "Which of the sound tracks, counted from 0"}, track, {0, 999});
}

AudioStream::Filter resampling_to(int rate) {
  if (rate == 0) {
    return {};
  }
  return [rate](Pipeline& pipeline, GstElement* last) {
    GstElement* resampler = pipeline.add("audioresample");
    GstElement* filter = pipeline.add("capsfilter");
    g_object_set(resampler, "quality", 8, nullptr);
    gst_util_set_object_arg(G_OBJECT(filter), "caps", formatted("audio/x-raw,rate=%d", rate).c_str());
    link(last, resampler);
    link(resampler, filter);
    return filter;
  };
}

AudioStream AudioStream::from_file(const std::string& path, int track, const Filter& filter) {
  require_whole_file(path);
  auto parts = std::make_unique<Parts>(path, filter);
  parts->wanted_track = track;
  parts->declared_seconds = declared_flac_seconds(path);
  GstElement* source = parts->pipeline.add("filesrc");
  GstElement* parser = parts->pipeline.add("parsebin");
  parts->decoder = parts->pipeline.add("decodebin");
  g_object_set(source, "location", path.c_str(), "blocksize", 1U << 16U, nullptr);
  g_signal_connect(parser, "autoplug-continue", G_CALLBACK(Parts::on_format), parts.get());
  g_signal_connect(parser, "pad-added", G_CALLBACK(Parts::on_track), parts.get());
  g_signal_connect(parts->decoder, "pad-added", G_CALLBACK(Parts::on_decoded), parts.get());
  link(source, parser);
  return AudioStream(std::move(parts));
}

AudioStream AudioStream::from_source(const std::string& description) {
  auto parts = std::make_unique<Parts>(description, Filter{});
  // A source that can give several channels is asked to; one that cannot is then found to be mono.
  GstElement* chain = parts->pipeline.add_chain(
      description + " ! capsfilter name=wishes caps=\"audio/x-raw,channels=[2,64];audio/x-raw\"");
  const gst::Owned<GstElement> last(gst_bin_get_by_name(GST_BIN(chain), "wishes"));
  link(last.get(), parts->converter);
  return AudioStream(std::move(parts));
}

AudioStream::AudioStream(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  parts_->pipeline.play();
  block_is_unread_ = pull();
  if (!block_is_unread_) {
    parts_->pipeline.fail_for_lack_of_sound();
  }
  if (rate_ < lowest_rate || rate_ > highest_rate) {
    throw Error(formatted("%s: its sample rate, %d Hz, is not from %d to %d Hz", name().c_str(), rate_,
                          lowest_rate, highest_rate));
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
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(sink, 20 * GST_MSECOND);
    const bool ended = sample == nullptr && gst_app_sink_is_eos(sink) != FALSE;
    parts_->check_for_failure();
    if (ended) {
      if (parts_->declared_seconds > (frames_ > 0 ? seconds_read() + 0.001 : 0)) {
        fail_as_truncated(name());
      }
      return false;
    }
    if (sample == nullptr) {
      continue;
    }
    GstAudioInfo info;
    gst_audio_info_from_caps(&info, gst_sample_get_caps(sample));
    if (rate_ != 0 && (info.rate != rate_ || info.channels != channels_)) {
      throw Error(name() + ": its sample rate or its channels change part of the way through");
    }
    rate_ = info.rate;
    channels_ = info.channels;
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    block_.resize(gst_buffer_get_size(buffer) / sizeof(float));
    gst_buffer_extract(buffer, 0, block_.data(), block_.size() * sizeof(float));
  }
  frames_ += block_.size() / channels_;
  return true;
}

std::span<const float> AudioStream::next() {
  if (!std::exchange(block_is_unread_, false)) {
    pull();
  }
  return block_;
}

}  // namespace dualmic::tool
