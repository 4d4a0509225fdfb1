#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "core/error.h"

namespace dualmic::tool {

// The words of the command are wrong, whatever the files hold.
class UsageError : public Error {
public:
  using Error::Error;
};

// The placeholder of an option that may stand alone, for true.
inline constexpr const char* true_or_false = "true|false";

struct Option {
  std::string name;
  std::string placeholder;  // "FILE"; empty for a flag
  std::string help;
  char letter = 0;
  bool is_property = false;  // listed by --help-properties, not by --help
};

struct Range {
  double minimum;
  double maximum;
};

// Throws UsageError for anything but a number in the range.
double parse_number(const std::string& text, Range range);
int parse_integer(const std::string& text, Range range);

// The options and arguments of one subcommand. Each add() ties an option to a variable, which holds the
// default until parse() fills it. Text is kept byte for byte.
class CommandLine {
public:
  void add_flag(const char* name, const char* help, bool& value);
  void add(Option option, std::string& value);
  void add(Option option, std::vector<std::string>& values);  // may be repeated
  void add(Option option, double& value, Range range);
  void add(Option option, int& value, Range range);
  // Calls `take` for each use of the option. An Error from it becomes a UsageError that names the option.
  void add_handler(Option option, std::function<void(const std::string&)> take);

  // Adds --help, and --help-properties if there are any, which given() then reports.
  void add_help();
  std::vector<Option> options() const;

  // `words` are those after the subcommand's name. Returns the ones that are not options. Throws UsageError.
  std::vector<std::string> parse(std::vector<std::string> words);
  bool given(const std::string& name) const;
  // Throws UsageError unless the option was given.
  void require(const std::string& name) const;

private:
  struct Entry {
    Option option;
    std::function<void(const std::string&)> take;
    bool given = false;
  };

  std::vector<Entry> entries_;
};

}  // namespace dualmic::tool
