#include "tools/cli/frame/command_line.h"

#include <glib.h>

#include <algorithm>
#include <cmath>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

// Where GOption leaves what it found for one option.
struct Found {
  Found() = default;
  Found(const Found&) = delete;
  Found& operator=(const Found&) = delete;
  ~Found() { g_strfreev(values); }

  gboolean flag = FALSE;
  char** values = nullptr;
};

// GOption converts every kind of text but file names.
GOptionEntry entry_for(const Option& option, Found& found) {
  if (option.placeholder.empty()) {
    return {option.name.c_str(), option.letter, 0, G_OPTION_ARG_NONE, &found.flag};
  }
  return {option.name.c_str(), option.letter, 0, G_OPTION_ARG_FILENAME_ARRAY,
          static_cast<void*>(&found.values)};
}

// A default outside the range stands for "not given".
Option with_default(Option option, double value, Range range) {
  if (value >= range.minimum && value <= range.maximum) {
    option.help += formatted(" (default: %g)", value);
  }
  return option;
}

}  // namespace

double parse_number(const std::string& text, Range range) {
  char* end = nullptr;
  const double value = g_ascii_strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !(value >= range.minimum) || value > range.maximum) {
    throw UsageError(
        formatted("'%s' is not a number from %.10g to %.10g", text.c_str(), range.minimum, range.maximum));
  }
  return value;
}

int parse_integer(const std::string& text, Range range) {
  const double value = parse_number(text, range);
  if (value != std::floor(value)) {
    throw UsageError("'" + text + "' is not a whole number");
  }
  return static_cast<int>(value);
}

void CommandLine::add_handler(Option option, std::function<void(const std::string&)> take) {
  entries_.push_back({std::move(option), std::move(take)});
}

void CommandLine::add_flag(const char* name, const char* help, bool& value) {
  add_handler({name, "", help}, [&value](const std::string&) { value = true; });
}

void CommandLine::add(Option option, std::string& value) {
  if (!value.empty()) {
    option.help += " (default: " + value + ")";
  }
  add_handler(std::move(option), [&value](const std::string& text) { value = text; });
}

void CommandLine::add(Option option, std::vector<std::string>& values) {
  add_handler(std::move(option), [&values](const std::string& text) { values.push_back(text); });
}

void CommandLine::add(Option option, double& value, Range range) {
  add_handler(with_default(std::move(option), value, range),
              [&value, range](const std::string& text) { value = parse_number(text, range); });
}

void CommandLine::add(Option option, int& value, Range range) {
  add_handler(with_default(std::move(option), value, range),
              [&value, range](const std::string& text) { value = parse_integer(text, range); });
}

void CommandLine::add_help() {
  const auto only_noted = [](const std::string&) {};
  add_handler({"help", "", "Show this help", 'h'}, only_noted);
  if (std::ranges::any_of(entries_, [](const Entry& entry) { return entry.option.is_property; })) {
    add_handler({"help-properties", "", "Show the options that set the element's properties"}, only_noted);
  }
}

std::vector<Option> CommandLine::options() const {
  std::vector<Option> all(entries_.size());
  std::ranges::transform(entries_, all.begin(), &Entry::option);
  // Switches come last.
  std::ranges::stable_sort(all, {}, [](const Option& option) { return option.placeholder.empty(); });
  return all;
}

std::vector<std::string> CommandLine::parse(std::vector<std::string> words) {
  std::vector<Found> found(entries_.size() + 1);
  std::vector<GOptionEntry> table(entries_.size() + 2);  // then the arguments, then an empty entry
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    table[i] = entry_for(entries_[i].option, found[i]);
  }
  const Option remaining{G_OPTION_REMAINING, "ARGUMENT"};
  table[entries_.size()] = entry_for(remaining, found.back());
  g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_add_main_entries(context, table.data(), nullptr);

  // GOption's optional values would swallow a file name that follows.
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const bool has_value = word + 1 != words.end() && (word[1] == "true" || word[1] == "false");
    if (!has_value && std::ranges::any_of(entries_, [&](const Entry& entry) {
          return entry.option.placeholder == true_or_false && *word == "--" + entry.option.name;
        })) {
      *word += "=true";
    }
  }
  std::string program = "dualmic";
  std::vector<char*> pointers{program.data()};
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  auto count = static_cast<int>(pointers.size());
  char** vector = pointers.data();
  g_autoptr(GError) error = nullptr;
  if (g_option_context_parse(context, &count, &vector, &error) == FALSE) {
    throw UsageError(error->message);
  }

  const auto values_of = [](const Found& one) -> std::vector<std::string> {
    if (one.values == nullptr) {
      return std::vector<std::string>(one.flag == FALSE ? 0 : 1);
    }
    return {one.values, one.values + g_strv_length(one.values)};
  };
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    for (const std::string& value : values_of(found[i])) {
      try {
        entries_[i].given = true;
        entries_[i].take(value);
      } catch (const Error& refusal) {
        throw UsageError("--" + entries_[i].option.name + ": " + refusal.what());
      }
    }
  }
  return values_of(found.back());
}

bool CommandLine::given(const std::string& name) const {
  return std::ranges::any_of(entries_,
                             [&](const Entry& entry) { return entry.given && entry.option.name == name; });
}

void CommandLine::require(const std::string& name) const {
  if (!given(name)) {
    throw UsageError("--" + name + " is needed");
  }
}

}  // namespace dualmic::tool
