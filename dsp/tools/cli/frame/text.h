#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dualmic::tool {

[[gnu::format(printf, 1, 2)]] std::string formatted(const char* format, ...);

// Copies a string that GLib allocated, and frees it.
std::string take_string(char* text);

std::vector<std::string> split(const std::string& text, const char* separator);

// The names in a table, as "one|two|three".
template <class Table>
std::string alternatives(const Table& table) {
  std::string text;
  for (const auto& entry : table) {
    text.append(text.empty() ? "" : "|").append(entry.name);
  }
  return text;
}

// A file name or other text of the user's as one word of a shell command.
std::string shell_word(const std::string& text);

// Prints "dualmic: MESSAGE" as one line on the standard error, over any progress bar.
void tell(std::string_view message);

}  // namespace dualmic::tool
