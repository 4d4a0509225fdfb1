#include "tools/cli/frame/manual.h"

#include <glib.h>

#include <set>
#include <utility>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

constexpr const char* purpose = "clean speech from two microphones";

std::string roff(const std::string& text) {
  g_autoptr(GString) escaped = g_string_new(text.c_str());
  g_string_replace(escaped, "\\", "\\e", 0);
  g_string_replace(escaped, "-", "\\-", 0);
  g_string_replace(escaped, "'", "\\(aq", 0);
  g_string_replace(escaped, "\n.", "\n\\&.", 0);
  g_string_replace(escaped, "\n\n", "\n.PP\n", 0);
  return escaped->str;
}

std::string names_of(const Option& option) {
  return (option.letter != 0 ? formatted("-%c, --", option.letter) : "--") + option.name;
}

std::string roff(const Option& option) {
  const std::string value = option.placeholder.empty() ? "" : "=\\fI" + roff(option.placeholder) + "\\fR";
  return ".TP\n\\fB" + roff(names_of(option)) + "\\fR" + value + "\n" + roff(option.help) + "\n";
}

// GOption's own layout is as wide as the longest list of choices plus the longest help.
std::string plain(const Option& option) {
  constexpr std::size_t indent = 26;
  constexpr std::size_t width = 80;
  std::string text;
  std::string line =
      "  " + names_of(option) + (option.placeholder.empty() ? "" : "=") + option.placeholder + " ";
  bool full = line.size() > indent;
  for (const std::string& word : split(option.help, " ")) {
    if (std::exchange(full, false) || line.size() + 1 + word.size() > width) {
      text += std::exchange(line, "") + "\n";
    }
    line.resize(std::max(line.size(), indent), ' ');
    line += " " + word;
  }
  return text + line + "\n";
}

std::vector<Option> options_of(const Command& command) {
  CommandLine line;
  const std::unique_ptr<Job> job = command.declare(line);
  line.add_help();
  return line.options();
}

}  // namespace

std::string version_text() { return "dualmic " DUALMIC_VERSION "\n"; }

std::string overview(Commands commands) {
  std::string text =
      formatted("dualmic: %s\n\nUsage:\n  dualmic COMMAND [OPTION...]\n\nCommands:\n", purpose);
  for (const Command* command : commands) {
    text += formatted("  %-20s%s\n", command->name, command->summary);
  }
  return text +
         "\nOptions:\n"
         "  -h, --help    Show this help; after a command, show its options and an example\n"
         "  --version     Show the version\n"
         "  --man-page    Print the man page, in roff\n";
}

std::string help_text(const Command& command, bool properties) {
  std::string options;
  for (const Option& option : options_of(command)) {
    options += option.is_property == properties ? plain(option) : "";
  }
  if (properties) {
    return "Properties; each element takes its own:\n" + options;
  }
  std::string text =
      formatted("Usage:\n  dualmic %s %s\n\n%s.\n\n%s\n\nOptions:\n%s\nExample:\n", command.name,
                command.arguments, command.summary, command.description, options.c_str());
  for (const std::string& line : split(command.example, "\n")) {
    text += "  " + line + "\n";
  }
  return text;
}

std::string man_page(Commands commands) {
  std::string page = formatted(
      ".TH DUALMIC 1 \"\" \"dualmic %s\"\n.SH NAME\ndualmic \\- %s\n"
      ".SH SYNOPSIS\n.B dualmic\n.I COMMAND\n.RI [ OPTION ...]\n.SH COMMANDS\n",
      DUALMIC_VERSION, purpose);
  std::string properties;
  std::set<std::string> listed;
  for (const Command* command : commands) {
    page += ".SS " + roff(formatted("dualmic %s %s", command->name, command->arguments)) + "\n" +
            roff(formatted("%s.\n\n%s", command->summary, command->description)) + "\n";
    for (const Option& option : options_of(*command)) {
      if (!option.is_property) {
        page += roff(option);
      } else if (listed.insert(option.name).second) {
        properties += roff(option);
      }
    }
    page += ".PP\nExample:\n.RS\n.EX\n" + roff(command->example) + "\n.EE\n.RE\n";
  }
  return page + ".SH PROPERTIES\nCommands that run an element take each of its properties as an option.\n" +
         properties +
         formatted(
             ".SH EXIT STATUS\n.TP\n%d\nSuccess.\n.TP\n%d\nA file could not be read, used or written.\n"
             ".TP\n%d\nThe options or arguments are wrong.\n.TP\n%d\nThe check found a fault.\n"
             ".SH SEE ALSO\n.BR gst\\-inspect\\-1.0 (1),\n.BR gst\\-launch\\-1.0 (1)\n",
             exit_code::success, exit_code::failure, exit_code::usage, exit_code::faulty_device);
}

}  // namespace dualmic::tool
