#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

// What an output may replace.
struct Overwriting {
  Overwriting() = default;
  // Adds --force.
  explicit Overwriting(CommandLine& line);

  // These files are never replaced, by any name. Empty names are ignored.
  void protect(const std::vector<std::string>& paths) {
    inputs.insert(inputs.end(), paths.begin(), paths.end());
  }

  bool force = false;
  std::vector<std::string> inputs;
};

// A file that appears whole or not at all: it is written under a temporary name, which an error or an
// interruption removes. Construct it before long work, so that a refusal comes first; with several outputs,
// write them all before committing any.
class OutputFile {
public:
  // Throws Error if the path may not, or cannot, be written.
  OutputFile(std::string path, const Overwriting& overwriting);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  // For a library that writes by name.
  const std::string& temporary_path() const { return temporary_; }
  // Appends.
  void write(std::string_view bytes);
  void commit();

private:
  [[noreturn]] void fail() const;
  void refuse_unless_forced() const;

  std::string path_, target_, temporary_;
  bool force_;
  int descriptor_ = -1;
};

// For an option that may be absent: with an empty path there is no file.
struct OptionalOutput : std::optional<OutputFile> {
  OptionalOutput(const std::string& path, const Overwriting& overwriting) {
    if (!path.empty()) {
      emplace(path, overwriting);
    }
  }
};

// From now on Ctrl-C, SIGTERM and SIGHUP remove the temporary files before they end the process.
void remove_outputs_on_interruption();
// A recording from a pipe cannot be made again, so the first of those signals only asks for it to be
// finished.
void finish_on_interruption();
bool asked_to_finish();

}  // namespace dualmic::tool
