#pragma once

#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

namespace exit_code {
inline constexpr int success = 0;
inline constexpr int failure = 1;  // an Error was thrown
inline constexpr int usage = 2;    // a UsageError was thrown
inline constexpr int faulty_device = 3;
}  // namespace exit_code

// A subcommand. Each is defined in its own file, declared below and listed in main.cpp.
struct Command {
  const char* name;
  const char* arguments;    // "[OPTION...] IN OUT"
  const char* summary;      // one line, with no full stop
  const char* description;  // paragraphs, in lines of up to 80 characters
  const char* example;      // one command a line
  // Adds its options to the line, parses it before anything else, works, and returns an exit code.
  int (*run)(CommandLine& line);
};

extern const Command enhance_command;
extern const Command check_command;
extern const Command calibrate_command;
extern const Command simulate_command;
extern const Command evaluate_command;
extern const Command estimate_air_command;
extern const Command design_beams_command;
extern const Command tune_command;

}  // namespace dualmic::tool
