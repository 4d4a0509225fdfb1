#include "tools/cli/media/live_source.h"

#include <gst/app/app.h>
#include <gst/audio/audio.h>

#include "settings/settings.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

struct StopPipeline {
  void operator()(GstElement* pipeline) const {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
  }
};

// A source that has too few still gives what it has, so that the error can say so. After this the number is
// left open, so that audioconvert neither mixes nor copies any.
std::string preferred_caps(int channels) {
  std::string caps;
  for (const int count : preferred_channel_counts) {
    caps += count >= channels ? formatted("audio/x-raw,channels=%d;", count) : "";
  }
  return caps + "audio/x-raw";
}

class LiveSource final : public AudioStream {
public:
  LiveSource(const std::string& description, int channels) : AudioStream(description) {
    gst_init(nullptr, nullptr);
    const std::string text = description + " ! capsfilter caps=\"" + preferred_caps(channels) +
                             "\" ! audioconvert ! appsink name=recorder sync=false max-buffers=64 "
                             "caps=audio/x-raw,layout=interleaved,format=" GST_AUDIO_NE(F32);
    g_autoptr(GError) error = nullptr;
    GstElement* pipeline = gst_parse_launch_full(text.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (pipeline == nullptr) {
      const bool missing = g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT) != FALSE;
      throw Error(name() + ": " + (error != nullptr ? error->message : "it is not a pipeline") +
                  (missing ? "; sources are in gstreamer1.0-plugins-good, -alsa and -pipewire" : ""));
    }
    pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(pipeline)));
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "recorder");
    sink_ = GST_APP_SINK(sink);
    if (gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
      throw_any_error();
      throw Error(name() + ": it cannot be opened");
    }
    pull(first_block_);
    if (first_block_.empty()) {
      throw Error(name() + ": it gives no sound");
    }
  }

private:
  void read(std::vector<float>& block) override {
    block = std::move(first_block_);
    first_block_.clear();
    pull(block);
  }

  // Until the block holds something, or the source ends.
  void pull(std::vector<float>& block) {
    while (block.empty()) {
      g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(sink_, 20 * GST_MSECOND);
      const bool ended = sample == nullptr && gst_app_sink_is_eos(sink_) != FALSE;
      throw_any_error();
      if (ended) {
        return;
      }
      if (sample != nullptr) {
        take(sample, block);
      }
    }
  }

  void take(GstSample* sample, std::vector<float>& block) {
    GstAudioInfo info;
    gst_audio_info_from_caps(&info, gst_sample_get_caps(sample));
    if (rate() != 0 && (info.rate != rate() || info.channels != channels())) {
      throw Error(name() + ": its format changed while it was recording");
    }
    set_format(info.rate, info.channels);
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    block.resize(gst_buffer_get_size(buffer) / sizeof(float));
    gst_buffer_extract(buffer, 0, block.data(), block.size() * sizeof(float));
  }

  void throw_any_error() const {
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR);
    if (message != nullptr) {
      // The last line of the debug text has the detail.
      g_autoptr(GError) error = nullptr;
      g_autofree char* debug = nullptr;
      gst_message_parse_error(message, &error, &debug);
      throw Error(name() + ": " + error->message +
                  (debug != nullptr ? " (" + split(debug, "\n").back() + ")" : ""));
    }
  }

  std::unique_ptr<GstElement, StopPipeline> pipeline_;
  GstAppSink* sink_ = nullptr;  // belongs to the pipeline
  std::vector<float> first_block_;
};

}  // namespace

std::unique_ptr<AudioStream> open_live_source(const std::string& description, int channels) {
  return std::make_unique<LiveSource>(description, channels);
}

}  // namespace dualmic::tool
