#pragma once

#include <limits>
#include <memory>

#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

namespace exit_code {
inline constexpr int success = 0;
inline constexpr int failure = 1;  // an Error was thrown
inline constexpr int usage = 2;    // a UsageError was thrown
inline constexpr int faulty_device = 3;
}  // namespace exit_code

// One use of a subcommand. Its constructor ties its members to options, and does nothing else.
class Job {
public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  // After the line has been parsed. Returns an exit code.
  virtual int run(const CommandLine& line, const std::vector<std::string>& arguments) = 0;
};

template <class Kind>
std::unique_ptr<Job> declare(CommandLine& line) {
  return std::make_unique<Kind>(line);
}

// A subcommand. Each is defined in its own file, declared below and listed in main.cpp.
struct Command {
  static constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

  const char* name;
  const char* arguments;    // "[OPTION...] IN OUT"
  const char* summary;      // one line, with no full stop
  const char* description;  // paragraphs, in lines of up to 80 characters
  const char* example;      // one command a line
  std::size_t fewest_arguments, most_arguments;
  std::unique_ptr<Job> (*declare)(CommandLine& line);
};

extern const Command enhance_command;
extern const Command virtual_microphone_command;
extern const Command check_command;
extern const Command calibrate_command;
extern const Command simulate_command;
extern const Command evaluate_command;
extern const Command estimate_air_command;
extern const Command design_beams_command;
extern const Command tune_command;

}  // namespace dualmic::tool
