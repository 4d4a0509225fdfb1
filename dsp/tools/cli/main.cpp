#include <glib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <new>

#include "tools/cli/command.h"
#include "tools/cli/frame/manual.h"
#include "tools/cli/frame/output_file.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

// In the order of the help.
constexpr std::array commands{
    &enhance_command,      &virtual_microphone_command, &check_command,
    &calibrate_command,    &simulate_command,           &evaluate_command,
    &estimate_air_command, &design_beams_command,       &tune_command,
};

int print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  return exit_code::success;
}

int run_command(const Command& command, std::vector<std::string> words) {
  CommandLine line;
  const std::unique_ptr<Job> job = command.declare(line);
  line.add_help();
  try {
    const std::vector<std::string> arguments = line.parse(std::move(words));
    if (line.given("help") || line.given("help-properties")) {
      return print(help_text(command, !line.given("help")));
    }
    if (arguments.size() < command.fewest_arguments || arguments.size() > command.most_arguments) {
      throw UsageError(formatted("too %s arguments: it takes %s",
                                 arguments.size() < command.fewest_arguments ? "few" : "many",
                                 command.arguments));
    }
    return job->run(line, arguments);
  } catch (const UsageError& error) {
    tell(formatted("%s (see 'dualmic %s --help')", error.what(), command.name));
    return exit_code::usage;
  }
}

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    std::fputs(overview(commands).c_str(), stderr);
    return exit_code::usage;
  }
  const std::string& name = words[0];
  if (name == "--help" || name == "-h") {
    return print(overview(commands));
  }
  if (name == "--version") {
    return print(version_text());
  }
  if (name == "--man-page") {
    return print(man_page(commands));
  }
  const auto* found = std::ranges::find(commands, name, &Command::name);
  if (found == commands.end()) {
    tell("unknown command '" + name + "' (see 'dualmic --help')");
    return exit_code::usage;
  }
  return run_command(**found, {words.begin() + 1, words.end()});
}

}  // namespace
}  // namespace dualmic::tool

int main(int argc, char** argv) {
  using namespace dualmic::tool;
  try {
    remove_outputs_on_interruption();
    const int status = dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) {
      return status;
    }
    tell(formatted("the standard output cannot be written: %s", g_strerror(errno)));
  } catch (const std::bad_alloc&) {
    tell("out of memory");
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return exit_code::failure;
}
