#include "tools/cli/frame/report.h"

#include <json-glib/json-glib.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

std::string text_of(const Column& column, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return take_string(g_utf8_make_valid(text->c_str(), -1));
  }
  const double number = std::get<double>(value);
  const bool shows_as_zero = std::abs(number) < 0.5 * std::pow(10, -column.decimals);  // and not as -0.0
  return std::isfinite(number) ? formatted("%.*f", column.decimals, shows_as_zero ? 0 : number) : "-";
}

long width_of(const std::string& text) { return g_utf8_strlen(text.c_str(), -1); }

// Numbers line up on the right, words on the left.
void append_column(std::vector<std::string>& lines, const Table& table, std::size_t index) {
  const Column& column = table.columns[index];
  std::vector<std::string> cells{column.heading};
  for (const auto& row : table.rows) {
    cells.push_back(text_of(column, row.at(index)));
  }
  const long width = width_of(std::ranges::max(cells, {}, width_of));
  const bool numbers = std::holds_alternative<double>(table.rows[0][index]);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(width - width_of(cells[i]), ' ');
    lines[i] += (numbers ? padding + cells[i] : cells[i] + padding) + "  ";
  }
}

std::string text_of(const Table& table) {
  if (table.rows.empty()) {
    return "";
  }
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    if (!table.columns[index].heading.empty()) {
      append_column(lines, table, index);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

void add_member(JsonBuilder* builder, const Column& column, const Value& value) {
  json_builder_set_member_name(builder, column.key.c_str());
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) {
    json_builder_add_string_value(builder, text_of(column, value).c_str());
  } else if (!std::isfinite(*number)) {
    json_builder_add_null_value(builder);
  } else if (column.decimals == 0 && *number == std::floor(*number)) {
    json_builder_add_int_value(builder, std::llround(*number));
  } else {
    json_builder_add_double_value(builder, *number);
  }
}

void add_member(JsonBuilder* builder, const Table& table) {
  json_builder_set_member_name(builder, table.key.c_str());
  json_builder_begin_array(builder);
  for (const auto& row : table.rows) {
    json_builder_begin_object(builder);
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      add_member(builder, table.columns[index], row.at(index));
    }
    json_builder_end_object(builder);
  }
  json_builder_end_array(builder);
}

}  // namespace

Report::Report(CommandLine& line) { line.add_flag("json", "Print the figures as JSON", json_); }

std::string Report::as_text() const {
  long width = 0;
  for (const auto& part : parts_) {
    if (const auto* line = std::get_if<Line>(&part)) {
      width = std::max(width, width_of(line->column.heading));
    }
  }
  std::string text;
  bool after_table = false;
  for (const auto& part : parts_) {
    const auto* line = std::get_if<Line>(&part);
    std::string more = line == nullptr ? text_of(std::get<Table>(part)) : "";
    if (line != nullptr && !line->column.heading.empty()) {
      more = line->column.heading + ":" + std::string(width + 1 - width_of(line->column.heading), ' ') +
             text_of(line->column, line->value) + "\n";
    }
    if (!more.empty()) {
      text += (!text.empty() && (after_table || line == nullptr) ? "\n" : "") + more;
      after_table = line == nullptr;
    }
  }
  return text;
}

std::string Report::as_json() const {
  g_autoptr(JsonBuilder) builder = json_builder_new();
  json_builder_begin_object(builder);
  for (const auto& part : parts_) {
    if (const auto* line = std::get_if<Line>(&part)) {
      add_member(builder, line->column, line->value);
    } else {
      add_member(builder, std::get<Table>(part));
    }
  }
  json_builder_end_object(builder);
  g_autoptr(JsonNode) root = json_builder_get_root(builder);
  return take_string(json_to_string(root, TRUE)) + "\n";
}

void Report::print() const { std::fputs((json_ ? as_json() : as_text()).c_str(), stdout); }

}  // namespace dualmic::tool
