#include "tools/analysis/directivity_table.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "core/error.h"
#include "core/fast_math.h"
#include "tools/analysis/csv.h"
#include "tools/analysis/directivity.h"

namespace dualmic::offline {
namespace {

enum Quantity : std::size_t {
  frequency,
  angle,
  front_level,
  rear_level,
  front_phase,
  rear_phase,
  quantities
};

struct Column {
  std::string_view heading;
  std::array<std::string_view, 5> spellings;  // in lower case, with letters only
  double minimum, maximum;
};

constexpr double silence_db = -std::numeric_limits<double>::infinity();
constexpr std::array<Column, quantities> columns{{
    {"frequency_hz", {"frequencyhz", "frequency", "freqhz", "freq", "hz"}, 0, 1e5},
    {"angle_deg", {"angledeg", "angle", "angledegrees", "degrees"}, -360, 360},
    {"front_db", {"frontdb", "frontleveldb"}, silence_db, 200},
    {"rear_db", {"reardb", "rearleveldb"}, silence_db, 200},
    {"front_phase_deg", {"frontphasedeg", "frontphasedegrees", "frontphase"}, -1e7, 1e7},
    {"rear_phase_deg", {"rearphasedeg", "rearphasedegrees", "rearphase"}, -1e7, 1e7},
}};
constexpr std::size_t absent = std::string::npos;
constexpr std::size_t max_title_lines = 100;

struct Layout {
  bool has(Quantity quantity) const { return cell[quantity] != absent; }
  std::size_t count() const { return has(front_phase) ? quantities : front_phase; }

  char separator;
  std::size_t width;
  std::array<std::size_t, quantities> cell;
};

struct Row {
  std::size_t line;
  std::array<std::string, quantities> cells;
};

std::string letters_of(std::string_view heading) {
  std::string letters;
  for (const char character : heading) {
    if (g_ascii_isalpha(character)) {
      letters += g_ascii_tolower(character);
    }
  }
  return letters;
}

std::string shown(const std::string& cell) {
  g_autofree char* valid = g_utf8_make_valid(cell.substr(0, 40).c_str(), -1);
  return "'" + std::string(valid) + "'";
}

// Nothing, unless the line is the row of headings.
std::optional<Layout> layout_of(std::string_view line, char separator) {
  const std::vector<std::string> headings = CsvReader(line).take_row(separator);
  Layout layout{separator, headings.size()};
  layout.cell.fill(absent);
  std::string doubtful;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::string letters = letters_of(headings[i]);
    const auto* column = std::ranges::find_if(columns, [&](const Column& candidate) {
      return !letters.empty() && std::ranges::contains(candidate.spellings, letters);
    });
    if (column != columns.end() && layout.cell[column - columns.begin()] == absent) {
      layout.cell[column - columns.begin()] = i;
    } else if (column != columns.end() || letters.contains("phase")) {
      doubtful = headings[i];
    }
  }
  if (!std::ranges::all_of(std::array{frequency, angle, front_level, rear_level},
                           [&](Quantity quantity) { return layout.has(quantity); })) {
    return std::nullopt;
  }
  if (!doubtful.empty()) {
    throw Error("the heading " + shown(doubtful) +
                " repeats another, or is a phase but neither front_phase_deg nor rear_phase_deg");
  }
  if (layout.has(front_phase) != layout.has(rear_phase)) {
    throw Error("give both front_phase_deg and rear_phase_deg, or neither");
  }
  return layout;
}

Layout read_headings(CsvReader& reader) {
  while (!reader.at_end() && reader.line() <= max_title_lines) {
    const std::string_view line = reader.take_line();
    for (const char separator : {',', ';', '\t'}) {
      if (const auto layout = layout_of(line, separator)) {
        return *layout;
      }
    }
  }
  throw Error("found no row with the headings frequency_hz, angle_deg, front_db and rear_db");
}

// Rows with no number in them are blank, notes or the headings again.
std::vector<Row> read_rows(CsvReader& reader, const Layout& layout) {
  std::vector<Row> rows;
  for (std::size_t count = 0; !reader.at_end(); ++count) {
    Row row{reader.line()};
    const std::vector<std::string> cells = reader.take_row(layout.separator);
    if (reader.unclosed()) {
      throw Error("line " + std::to_string(row.line) + ": a quote is never closed");
    }
    if (cells.size() > layout.width && cell_number(cells[layout.width], '.')) {
      throw Error("line " + std::to_string(row.line) +
                  ": more numbers than headings; with decimal commas, separate the cells with semicolons");
    }
    bool has_number = false;
    for (std::size_t i = 0; i < layout.count(); ++i) {
      row.cells[i] = layout.cell[i] < cells.size() ? cells[layout.cell[i]] : "";
      has_number = has_number || cell_number(row.cells[i], '.') || cell_number(row.cells[i], ',');
    }
    if (has_number) {
      rows.push_back(std::move(row));
    }
    if (count >= max_table_rows) {
      throw Error("longer than the limit of " + std::to_string(max_table_rows) + " rows");
    }
  }
  return rows;
}

// Angles and levels stay below 1000, so any mark in them is a decimal one.
std::optional<char> decimal_mark_of(const std::vector<Row>& rows) {
  std::optional<char> mark;
  for (const Row& row : rows) {
    for (const Quantity quantity : {angle, front_level, rear_level}) {
      for (const char candidate : {'.', ','}) {
        if (row.cells[quantity].contains(candidate)) {
          if (mark.value_or(candidate) != candidate) {
            throw Error("line " + std::to_string(row.line) +
                        ": the table has both decimal points and decimal commas");
          }
          mark = candidate;
        }
      }
    }
  }
  return mark;
}

double value_of(const std::string& cell, const Column& column, std::optional<char> decimal_mark) {
  const std::optional<double> first = cell_number(cell, decimal_mark.value_or('.'));
  const std::optional<double> second = cell_number(cell, decimal_mark.value_or(','));
  const double value = first.value_or(second.value_or(NAN));
  const auto refusal = [&](const char* cause) {
    return Error(std::string(column.heading) + " " + shown(cell) + cause);
  };
  if (std::isnan(value)) {
    throw refusal(" is not a number");
  }
  if (second.value_or(value) != value) {
    throw refusal(" could have decimals or thousands; write it without the mark");
  }
  if (value < column.minimum || value > column.maximum) {
    throw refusal(" is out of range");
  }
  return value;
}

Directivity read_table(std::string_view text, double spacing) {
  if (text.size() > max_table_megabytes * 1'000'000) {
    throw Error("larger than the limit of " + std::to_string(max_table_megabytes) + " MB");
  }
  if (text.contains('\0')) {
    throw Error("not UTF-8 text; save it as CSV in UTF-8");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  CsvReader reader(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  const Layout layout = read_headings(reader);
  const std::vector<Row> rows = read_rows(reader, layout);
  const std::optional<char> decimal_mark = decimal_mark_of(rows);
  DirectivityBuilder builder;
  for (const Row& row : rows) {
    with_subject("line " + std::to_string(row.line), [&] {
      std::array<double, quantities> values{};
      for (std::size_t i = 0; i < layout.count(); ++i) {
        values[i] = value_of(row.cells[i], columns[i], decimal_mark);
      }
      if (!layout.has(front_phase)) {
        values[rear_phase] =
            -360 * values[frequency] * spacing * std::cos(radians(values[angle])) / speed_of_sound;
      }
      const auto response = [&](Quantity level, Quantity phase) {
        return std::polar(amplitude_from_db(std::max(values[level], -300.0)), radians(values[phase]));
      };
      builder.add(values[angle], values[frequency],
                  {response(front_level, front_phase), response(rear_level, rear_phase)});
    });
  }
  return builder.finish();
}

}  // namespace

Directivity parse_directivity_table(std::string_view text, const std::string& name, double spacing) {
  return with_subject(name, [&] { return read_table(text, spacing); });
}

std::string directivity_table_text(const Directivity& directivity) {
  std::string text;
  for (const Column& column : columns) {
    text.append(column.heading).append(",");
  }
  text.back() = '\n';
  const auto level = [](std::complex<double> response) { return db_from_power(std::norm(response) + 1e-20); };
  const auto phase = [](std::complex<double> response) { return std::arg(response) / radians(1); };
  std::size_t index = 0;
  for (const double hz : directivity.hz) {
    for (const double degrees : directivity.degrees) {
      const std::complex<double> front = directivity.front_microphone[index];
      const std::complex<double> rear = directivity.rear_microphone[index++];
      for (const double value : {hz, degrees, level(front), level(rear), phase(front), phase(rear)}) {
        std::array<char, 32> digits{};
        const double rounded = std::round(value * 1e4) / 1e4 + 0.0;  // the sum turns -0 into 0
        text.append(digits.data(),
                    std::to_chars(digits.begin(), digits.end(), rounded, std::chars_format::fixed).ptr)
            .append(",");
      }
      text.back() = '\n';
    }
  }
  return text;
}

}  // namespace dualmic::offline
