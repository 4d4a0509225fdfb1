#include "tool/media/pipeline.h"

#include <gst/pbutils/pbutils.h>

#include <array>
#include <mutex>

#include "tool/cli/text.h"

namespace dualmic::tool {
namespace {

struct Package {
  const char* name;
  const char* pattern;  // of the elements and formats that it brings
};

constexpr std::array packages{
    Package{"gstreamer1.0-libav", "^avenc_|AAC|AC-3|WMA|Windows Media|ALAC|Apple Lossless|DTS"},
    Package{"gstreamer1.0-plugins-base", "^(app|audio|decodebin|parsebin)|ogg|opus(enc|dec)|^Opus|vorbis"},
    Package{"gstreamer1.0-plugins-bad", "^(h26|av1|vp9|opus|aiff)|H\\.26|Transport Stream"},
    Package{"gstreamer1.0-plugins-ugly", "ASF|Advanced Streaming|AMR|RealMedia"},
    Package{"gstreamer1.0-plugins-good", ""},
};

std::string advice_for_missing(const std::string& what) {
  const Package* package = packages.data();
  while (g_regex_match_simple(package->pattern, what.c_str(), G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT) ==
         FALSE) {
    ++package;
  }
  return "GStreamer's " + what + " is missing; install " + package->name;
}

void start_gstreamer() {
  static std::once_flag once;
  std::call_once(once, [] {
    gst_init(nullptr, nullptr);
    gst_pb_utils_init();
  });
}

// Element errors keep their detail on the last line of the debug text.
std::string last_line(const char* text) { return text != nullptr ? split(text, "\n").back() : ""; }

}  // namespace

Pipeline::Pipeline(std::string subject) : subject_(std::move(subject)) {
  start_gstreamer();
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr))));
}

Pipeline::~Pipeline() { stop(); }

GstElement* Pipeline::add(GstElement* element) {
  gst_bin_add(GST_BIN(pipeline_.get()), element);
  return element;
}

GstElement* Pipeline::add(const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw Error(subject_ + ": " + advice_for_missing(formatted("%s element", factory)));
  }
  return add(element);
}

GstElement* Pipeline::add_chain(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  const auto flags = static_cast<GstParseFlags>(GST_PARSE_FLAG_FATAL_ERRORS | GST_PARSE_FLAG_PLACE_IN_BIN);
  GstElement* chain = gst_parse_launch_full(description.c_str(), nullptr, flags, &error);
  if (chain != nullptr) {
    return add(chain);
  }
  throw Error(subject_ + ": " + (error != nullptr ? error->message : "it is not a pipeline"));
}

GstElement* Pipeline::add_file_sink(const OutputFile& output) {
  output_ = output.path();
  file_sink_ = add("filesink");
  g_object_set(file_sink_, "location", output.temporary_path().c_str(), "async", FALSE, nullptr);
  return file_sink_;
}

void Pipeline::play() {
  if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    wait(0);
    throw Error(subject_ + ": it cannot be opened");
  }
}

void Pipeline::stop() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

bool Pipeline::wait(GstClockTime timeout) {
  const auto kinds = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
                                                 GST_MESSAGE_ELEMENT);
  while (!ended_) {
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), timeout, kinds);
    if (message == nullptr) {
      break;
    }
    handle(message);
  }
  return ended_;
}

void Pipeline::handle(GstMessage* message) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
    ended_ = true;
  } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    throw_error(message);
  } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
    g_autoptr(GError) warning = nullptr;
    gst_message_parse_warning(message, &warning, nullptr);
    const bool about_the_sound =
        warning->code == GST_STREAM_ERROR_FAILED || warning->code == GST_STREAM_ERROR_DECODE;
    if (warning->domain == GST_STREAM_ERROR && about_the_sound && warnings_.insert(warning->message).second) {
      tell(subject_ + ": " + warning->message);
    }
  } else if (gst_is_missing_plugin_message(message) != FALSE) {
    // Pictures are never decoded, so only a container or a sound can be in the way.
    const std::string what = take_string(gst_missing_plugin_message_get_description(message));
    const std::string detail = take_string(gst_missing_plugin_message_get_installer_detail(message));
    if (what.ends_with("demuxer") || detail.find("|decoder-audio/") != std::string::npos) {
      missing_codec_ = what;
    }
  }
}

void Pipeline::fail_for_lack_of_sound() const {
  throw Error(subject_ + ": " +
              (missing_codec_.empty() ? "it has no sound" : advice_for_missing(missing_codec_)));
}

void Pipeline::throw_error(GstMessage* message) const {
  g_autoptr(GError) error = nullptr;
  g_autofree char* debug = nullptr;
  gst_message_parse_error(message, &error, &debug);
  const auto is = [&](GQuark domain, int code) { return g_error_matches(error, domain, code) != FALSE; };
  if (GST_MESSAGE_SRC(message) == GST_OBJECT_CAST(file_sink_)) {
    const bool full = is(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT);
    throw Error(output_ + ": cannot be written: " + (full ? g_strerror(ENOSPC) : last_line(debug)));
  }
  if (is(GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN) ||
      is(GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND)) {
    fail_for_lack_of_sound();
  }
  if (is(GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND) ||
      is(GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE)) {
    throw Error(subject_ + ": it is not an audio or video file");
  }
  const std::string text = subject_ + ": " + error->message + " (" + last_line(debug) + ")";
  const GstStructure* details = nullptr;
  gst_message_parse_error_details(message, &details);
  if (int flow = 0; details != nullptr && gst_structure_get_int(details, "flow-return", &flow) != FALSE &&
                    flow == GST_FLOW_NOT_LINKED) {
    throw UnusedStream(text);
  }
  throw Error(text);
}

void link(GstElement* from, GstElement* to) {
  if (gst_element_link(from, to) == FALSE) {
    throw Error(formatted("%s cannot feed %s", GST_ELEMENT_NAME(from), GST_ELEMENT_NAME(to)));
  }
}

void link(GstPad* from, GstElement* to) {
  g_autoptr(GstPad) input = gst_element_get_static_pad(to, "sink");
  gst_pad_link(from, input);
}

std::string media_type(GstPad* pad) {
  gst::Owned<GstCaps> caps(gst_pad_get_current_caps(pad));
  if (!caps) {
    caps.reset(gst_pad_query_caps(pad, nullptr));
  }
  return gst_caps_get_size(caps.get()) > 0 ? gst_structure_get_name(gst_caps_get_structure(caps.get(), 0))
                                           : "";
}

}  // namespace dualmic::tool
