// Comma-separated values as spreadsheets save them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dualmic::offline {

class CsvReader {
public:
  explicit CsvReader(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  // The number of the line on which the next row starts, from 1.
  std::size_t line() const { return line_; }

  // Whether the latest row ran to the end inside quotes.
  bool unclosed() const { return unclosed_; }
  // The next line as it stands.
  std::string_view take_line();
  // The next row's cells. One in quotes may hold separators and line ends.
  std::vector<std::string> take_row(char separator);

private:
  std::string_view rest_;
  std::size_t line_ = 1;
  bool unclosed_ = false;
};

// The number in a cell, in any locale. `decimal_mark` is '.' or ','; the other one may group thousands.
std::optional<double> cell_number(std::string_view cell, char decimal_mark);

}  // namespace dualmic::offline
