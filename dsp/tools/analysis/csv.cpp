#include "tools/analysis/csv.h"

#include <glib.h>

#include <algorithm>

#include "core/number_text.h"

namespace dualmic::offline {

std::string_view CsvReader::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
  rest_.remove_prefix(line.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  ++line_;
  return line;
}

std::vector<std::string> CsvReader::take_row(char separator) {
  // Further cells are run together, so that a line of separators costs no more memory than its length.
  constexpr std::size_t max_cells = 1024;
  std::vector<std::string> cells(1);
  bool quoted = false;
  bool has_quotes = false;
  do {
    for (const char character : take_line()) {
      if (character == '"' && (has_quotes || cells.back().empty())) {
        quoted = !quoted;
        has_quotes = true;
      } else if (character == separator && !quoted && cells.size() < max_cells) {
        cells.emplace_back();
        has_quotes = false;
      } else if (character != ' ' || !cells.back().empty()) {
        cells.back() += character;
      }
    }
  } while (quoted && !at_end());
  unclosed_ = quoted;
  return cells;
}

std::optional<double> cell_number(std::string_view cell, char decimal_mark) {
  constexpr std::size_t max_length = 64;
  if (cell.size() > max_length) {
    return std::nullopt;
  }
  g_autoptr(GString) plain = g_string_new_len(cell.data(), static_cast<gssize>(cell.size()));
  g_string_replace(plain, "\u00a0", "", 0);
  g_string_replace(plain, "\u2212", "-", 0);
  std::string text(plain->str, plain->len);
  std::erase_if(text, [](char character) { return g_ascii_isspace(character); });
  const char group_mark = decimal_mark == '.' ? ',' : '.';
  for (auto at = text.find(group_mark); at != std::string::npos; at = text.find(group_mark)) {
    if (std::min(text.find_first_not_of("0123456789", at + 1), text.size()) != at + 4) {
      return std::nullopt;
    }
    text.erase(at, 1);
  }
  std::ranges::replace(text, ',', '.');
  return number_in(std::string_view(text).substr(text.starts_with('+') ? 1 : 0));
}

}  // namespace dualmic::offline
