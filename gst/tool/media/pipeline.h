#pragma once

#include <gst/gst.h>

#include <set>
#include <string>

#include "owned.h"
#include "tool/cli/output_file.h"

namespace dualmic::tool {

// Data came to a pad that nothing is linked to.
class UnusedStream : public Error {
public:
  using Error::Error;
};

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
  // Elements in gst-launch's syntax, in one bin. File names never go through here.
  GstElement* add_chain(const std::string& description);
  GstElement* add_file_sink(const OutputFile& output);

  void play();
  void stop();
  // Waits this long for the end, and returns whether it has come. Throws Error if the pipeline has failed,
  // and prints each of its warnings about the sound once.
  bool wait(GstClockTime timeout);

  // Throws Error, saying which codec is missing if that is why no sound was found.
  [[noreturn]] void fail_for_lack_of_sound() const;

private:
  void handle(GstMessage* message);
  [[noreturn]] void throw_error(GstMessage* message) const;

  std::string subject_;
  gst::Owned<GstElement> pipeline_;
  GstElement* file_sink_ = nullptr;
  std::string output_;
  std::string missing_codec_;
  std::set<std::string> warnings_;
  bool ended_ = false;
};

// Throws Error if two elements do not fit together.
void link(GstElement* from, GstElement* to);
// For pads that appear while playing; a failure shows as an UnusedStream.
void link(GstPad* from, GstElement* to);

// Such as "audio/x-raw".
std::string media_type(GstPad* pad);

}  // namespace dualmic::tool
