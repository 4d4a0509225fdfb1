#include "tools/cli/frame/text.h"

#include <glib.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>

namespace dualmic::tool {

std::string formatted(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char* text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return take_string(text);
}

std::string take_string(char* text) {
  std::string copy = text != nullptr ? text : "";
  g_free(text);
  return copy;
}

std::vector<std::string> split(const std::string& text, const char* separator) {
  g_auto(GStrv) parts = g_strsplit(text.c_str(), separator, -1);
  return {parts, parts + g_strv_length(parts)};
}

std::string shell_word(const std::string& text) {
  const bool plain = std::ranges::all_of(
      text, [](char c) { return g_ascii_isalnum(c) || std::string_view("-_./=,").contains(c); });
  return plain && !text.empty() ? text : take_string(g_shell_quote(text.c_str()));
}

void tell(std::string_view message) {
  std::string line(message);
  std::ranges::replace_if(line, [](char c) { return g_ascii_iscntrl(c); }, ' ');
  std::fprintf(stderr, "%sdualmic: %s\n", isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", line.c_str());
}

}  // namespace dualmic::tool
