#pragma once

#include <string>
#include <variant>
#include <vector>

#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

// A number that is not finite is shown as "-", and is null in JSON.
using Value = std::variant<double, std::string>;

struct Column {
  std::string key;      // in JSON: "snr_db"
  std::string heading;  // for people: "SNR (dB)"; without one, it is in JSON only
  int decimals = 0;     // for people
};

// An array of objects in JSON.
struct Table {
  std::string key;
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
};

// Figures for the standard output: lines and tables in the order added, or with --json one object.
class Report {
public:
  // Adds --json.
  explicit Report(CommandLine& line);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  void add(Column column, Value value) { parts_.emplace_back(Line{std::move(column), std::move(value)}); }
  void add(Table table) { parts_.emplace_back(std::move(table)); }
  void print() const;

private:
  struct Line {
    Column column;
    Value value;
  };

  std::string as_text() const;
  std::string as_json() const;

  bool json_ = false;
  std::vector<std::variant<Line, Table>> parts_;
};

}  // namespace dualmic::tool
