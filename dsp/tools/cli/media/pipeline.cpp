#include "tools/cli/media/pipeline.h"

#include <mutex>

#include "core/error.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {

Pipeline::Pipeline(std::string subject) : subject_(std::move(subject)) {
  static std::once_flag once;
  std::call_once(once, gst_init, nullptr, nullptr);
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr))));
}

Pipeline::~Pipeline() { stop(); }

GstElement* Pipeline::add(const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw Error(formatted("GStreamer's %s element is missing; install gstreamer1.0-plugins-base", factory));
  }
  gst_bin_add(GST_BIN(pipeline_.get()), element);
  return element;
}

GstElement* Pipeline::add_caps(const std::string& caps) {
  GstElement* filter = add("capsfilter");
  gst_util_set_object_arg(G_OBJECT(filter), "caps", caps.c_str());
  return filter;
}

GstElement* Pipeline::add_chain(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  const auto flags = static_cast<GstParseFlags>(GST_PARSE_FLAG_FATAL_ERRORS | GST_PARSE_FLAG_PLACE_IN_BIN);
  GstElement* chain = gst_parse_launch_full(description.c_str(), nullptr, flags, &error);
  if (chain == nullptr) {
    const bool missing = g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT) != FALSE;
    throw Error(subject_ + ": " + (error != nullptr ? error->message : "it is not a pipeline") +
                (missing ? "; sources are in gstreamer1.0-plugins-good, -alsa and -pipewire" : ""));
  }
  gst_bin_add(GST_BIN(pipeline_.get()), chain);
  return chain;
}

void Pipeline::play() {
  if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    wait(0);
    throw Error(subject_ + ": it cannot be opened");
  }
}

void Pipeline::stop() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

void Pipeline::wait(GstClockTime timeout) {
  const auto kinds = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  while (!ended_) {
    const gst::Owned<GstMessage> message(
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), timeout, kinds));
    if (!message) {
      return;
    }
    handle(message.get());
  }
}

void Pipeline::handle(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    // The last line of the debug text has the detail.
    g_autofree char* debug = nullptr;
    gst_message_parse_error(message, &error, &debug);
    throw Error(subject_ + ": " + error->message +
                (debug != nullptr ? " (" + split(debug, "\n").back() + ")" : ""));
  }
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
    ended_ = true;
    return;
  }
  gst_message_parse_warning(message, &error, nullptr);
  if (g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED) != FALSE) {
    tell(subject_ + ": " + error->message);
  }
}

GstElement* link(GstElement* from, GstElement* to) {
  if (gst_element_link(from, to) == FALSE) {
    throw Error(formatted("%s cannot feed %s", GST_ELEMENT_NAME(from), GST_ELEMENT_NAME(to)));
  }
  return to;
}

}  // namespace dualmic::tool
