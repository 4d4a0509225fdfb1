#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>

#include "tool/cli/output_file.h"

namespace dualmic::tool {

struct ObjectUnref {
  void operator()(void* object) const { gst_object_unref(object); }
};
struct MiniObjectUnref {
  void operator()(void* object) const { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
};
template <class Object>
using ObjectPtr = std::unique_ptr<Object, ObjectUnref>;
using CapsPtr = std::unique_ptr<GstCaps, MiniObjectUnref>;
using SamplePtr = std::unique_ptr<GstSample, MiniObjectUnref>;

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
  GstElement* add(GstElement* element);
  // Elements in gst-launch's syntax, as one. File names never go through here.
  GstElement* add_chain(const std::string& description);
  // Throws Error for a file that is missing, empty or cut short.
  GstElement* add_file_source();
  GstElement* add_file_sink(const OutputFile& output);

  void play();
  void stop();
  // Waits this long for the end, and returns whether it has come. Throws Error if the pipeline has failed.
  bool wait(GstClockTime timeout);
  // From any thread: makes wait() throw this message.
  void fail(const std::string& message);

  // Throws Error, saying which codec is missing if that is why no sound was found.
  [[noreturn]] void fail_for_lack_of_sound() const;

private:
  void handle(GstMessage* message);
  [[noreturn]] void throw_error(GstMessage* message) const;

  std::string subject_;
  ObjectPtr<GstElement> pipeline_;
  GstElement* file_sink_ = nullptr;
  std::string output_;
  std::string missing_codec_;
  bool ended_ = false;
};

// Throws Error if two elements do not fit together.
void link(GstElement* from, GstElement* to);

// The name of the first structure: "audio/x-raw".
std::string media_type(const GstCaps* caps);

}  // namespace dualmic::tool
