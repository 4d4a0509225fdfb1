// Runs the dualmic command as a user would, in a folder of its own.
#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tools/analysis/audio.h"

namespace dualmic::test {

using Words = std::vector<std::string>;

struct Outcome {
  // Values in the JSON on the standard output, by a path such as "$.files[0].snr_db".
  double number(const char* path) const;
  std::string text(const char* path) const;

  int status;  // 128 + its number, if a signal ended the process
  std::string out, err;
};

// While it lives, the current folder is a new empty one.
class Workspace {
public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

private:
  std::string folder_;
};

// A program running in the background.
class Process {
public:
  explicit Process(const Words& words);

  void signal(int number);
  Outcome wait();

private:
  std::unique_ptr<GSubprocess, void (*)(void*)> process_{nullptr, g_object_unref};
};

// The path of the command under test.
std::string command_path();
// `dualmic ARGUMENTS...`.
Outcome run_dualmic(Words arguments);
// The same, asserting that it succeeds with nothing on the standard error.
Outcome dualmic_ok(const Words& arguments);
// Asserts this exit status, one line on the standard error that holds `cause`, and an unchanged folder.
void expect_refusal(const Words& arguments, const std::string& cause, int status = 1);
void expect_refusal(const Outcome& outcome, const std::string& cause, int status = 1);

// The standard output of a command that must succeed. Its words have single spaces between them.
std::string output_of(const std::string& command);
inline std::string ffmpeg(const std::string& arguments) {
  return output_of("ffmpeg -v error -y " + arguments);
}
// A shell script, in which $0 is the command under test.
inline Outcome run_script(const std::string& script) {
  return Process({"sh", "-c", script, command_path()}).wait();
}
// Runs a pipeline in gst-launch's syntax to its end.
void launch(const std::string& description);

// Of the current folder, hidden ones too.
std::set<std::string> files();
std::string contents(const std::string& path);
void save_text(const std::string& path, const std::string& bytes);
// As float WAV. To read audio, use read_stereo() and read_mono() of tool/media/audio_file.h.
void save_wav(const std::string& path, std::span<const float> interleaved, int channels, int rate);
inline void save_wav(const std::string& path, const offline::Stereo& audio) {
  save_wav(path, audio.samples, 2, audio.rate);
}

// Five files of one reader, 25 seconds in all, mono at 16 kHz.
Words speech_files();

}  // namespace dualmic::test
