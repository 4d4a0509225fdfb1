#pragma once

#include <gst/gst.h>

#include <string>

#include "owned.h"

namespace dualmic::tool {

// A GStreamer pipeline whose failures are thrown as one line that names the file and the cause.
class Pipeline {
public:
  // `subject` is the file or source that errors name.
  explicit Pipeline(std::string subject);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  const std::string& subject() const { return subject_; }

  // These return an element that belongs to the pipeline.
  GstElement* add(const char* factory);
  GstElement* add_caps(const std::string& caps);
  // Elements in gst-launch's syntax, in one bin. File names never go through here.
  GstElement* add_chain(const std::string& description);

  void play();
  void stop();
  // Waits this long for the end. Throws Error if the pipeline has failed, and prints its warnings about the
  // sound.
  void wait(GstClockTime timeout);

private:
  void handle(GstMessage* message);

  std::string subject_;
  gst::Owned<GstElement> pipeline_;
  bool ended_ = false;
};

// Returns `to`. Throws Error if the two do not fit together.
GstElement* link(GstElement* from, GstElement* to);

}  // namespace dualmic::tool
