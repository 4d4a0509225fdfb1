#include "tools/cli/media/audio_stream.h"

#include <gst/app/app.h>
#include <gst/audio/audio.h>

#include <algorithm>
#include <utility>

#include "core/framing.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/pipeline.h"
#include "tools/cli/media/sound_decoder.h"

namespace dualmic::tool {
namespace {

constexpr const char* floats = "audio/x-raw,layout=interleaved,format=" GST_AUDIO_NE(F32);

void require_usable_rate(int rate, const std::string& name) {
  if (rate < lowest_rate || rate > highest_rate) {
    throw Error(formatted("%s: its sample rate, %d Hz, is not from %d to %d Hz", name.c_str(), rate,
                          lowest_rate, highest_rate));
  }
}

}  // namespace

struct AudioStream::Parts {
  explicit Parts(const std::string& name) : pipeline(name), sink(pipeline.add("appsink")) {
    gst_util_set_object_arg(G_OBJECT(sink), "caps", floats);
    g_object_set(sink, "sync", FALSE, "max-buffers", 64, nullptr);
  }
  ~Parts() { pipeline.stop(); }

  // On the pipeline's thread.
  static void supply(GstAppSrc* source, guint /*bytes*/, Parts* parts) {
    SoundDecoder& decoder = *parts->decoder;
    try {
      if (decoder.frames() > 0) {
        const std::size_t size = sizeof(float) * decoder.frames() * decoder.channels();
        auto* samples = static_cast<float*>(g_malloc(size));
        gst::Owned<GstBuffer> buffer(gst_buffer_new_wrapped(samples, size));
        GST_BUFFER_PTS(buffer.get()) = std::max<std::int64_t>(decoder.time(), 0) * GST_USECOND;
        decoder.take(samples);
        gst_app_src_push_buffer(source, buffer.release());
        return;
      }
    } catch (...) {
      parts->failure = std::current_exception();
    }
    gst_app_src_end_of_stream(source);
  }

  Pipeline pipeline;
  GstElement* sink;
  std::unique_ptr<SoundDecoder> decoder;
  std::exception_ptr failure;  // the decoder's, to be thrown at the end of the stream
  double expected_seconds = 0;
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
  return [rate](Pipeline& pipeline, GstElement* last, int /*channels*/) {
    if (rate == 0) {
      return last;
    }
    GstElement* resampler = link(last, pipeline.add("audioresample"));
    g_object_set(resampler, "quality", 8, nullptr);
    return link(resampler, pipeline.add_caps(formatted("audio/x-raw,rate=%d", rate)));
  };
}

AudioStream AudioStream::from_file(const std::string& path, int track, const Filter& filter) {
  auto decoder = std::make_unique<SoundDecoder>(path, track);
  require_usable_rate(decoder->rate(), path);
  auto parts = std::make_unique<Parts>(path);
  GstElement* source = parts->pipeline.add("appsrc");
  const int channels = decoder->channels();
  const std::string caps = formatted("%s,rate=%d,channels=%d%s", floats, decoder->rate(), channels,
                                     channels > 2 ? ",channel-mask=(bitmask)0" : "");
  gst_util_set_object_arg(G_OBJECT(source), "caps", caps.c_str());
  g_object_set(source, "format", GST_FORMAT_TIME, nullptr);
  g_signal_connect(source, "need-data", G_CALLBACK(Parts::supply), parts.get());
  parts->expected_seconds = decoder->expected_seconds();
  parts->decoder = std::move(decoder);
  link(filter ? filter(parts->pipeline, source, channels) : source, parts->sink);
  return AudioStream(std::move(parts));
}

AudioStream AudioStream::from_source(const std::string& description) {
  auto parts = std::make_unique<Parts>(description);
  // A source that can give several channels is asked to; one that cannot is then found to be mono. After that
  // their number is left open, so that audioconvert neither mixes nor copies any.
  GstElement* chain = parts->pipeline.add_chain(
      description +
      " ! capsfilter caps=\"audio/x-raw,channels=[2,64];audio/x-raw\" ! audioconvert name=to-floats");
  const gst::Owned<GstElement> last(gst_bin_get_by_name(GST_BIN(chain), "to-floats"));
  link(last.get(), parts->sink);
  AudioStream stream(std::move(parts));
  require_usable_rate(stream.rate(), description);
  return stream;
}

AudioStream::AudioStream(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  parts_->pipeline.play();
  block_is_unread_ = pull();
  if (!block_is_unread_) {
    throw Error(name() + ": it gives no sound");
  }
}

AudioStream::AudioStream(AudioStream&&) noexcept = default;
AudioStream::~AudioStream() = default;

const std::string& AudioStream::name() const { return parts_->pipeline.subject(); }

double AudioStream::expected_seconds() const { return parts_->expected_seconds; }

bool AudioStream::pull() {
  GstAppSink* sink = GST_APP_SINK(parts_->sink);
  for (block_.clear(); block_.empty();) {
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(sink, 20 * GST_MSECOND);
    const bool ended = sample == nullptr && gst_app_sink_is_eos(sink) != FALSE;
    parts_->pipeline.wait(0);
    if (ended && parts_->failure) {
      std::rethrow_exception(parts_->failure);
    }
    if (ended) {
      return false;
    }
    if (sample == nullptr) {
      continue;
    }
    GstAudioInfo info;
    gst_audio_info_from_caps(&info, gst_sample_get_caps(sample));
    if (rate_ != 0 && (info.rate != rate_ || info.channels != channels_)) {
      throw Error(name() + ": its format changed while it was recording");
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
