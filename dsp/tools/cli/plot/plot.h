// Pictures for the command. Each function returns the bytes of a file, as PNG or SVG according to the ending
// of `file_name`, and throws Error for any other ending. Nothing here writes a file.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace dualmic::tool {

// For refusing a wrong ending before any long work. An empty name passes, and is returned like any other.
std::string checked_picture_name(const std::string& file_name);

struct Series {
  std::string label;  // empty: not in the legend
  std::vector<double> x, y;
};

struct LineChart {
  std::string title, x_label, y_label;
  std::vector<Series> series;
};

// One above another. The axes fit the data; points that are not finite leave gaps.
std::string draw_line_charts(const std::string& file_name, const std::vector<LineChart>& charts);

// In its series, x is degrees (0 at the top, then anticlockwise) and y is dB, shown from -30 to 0.
struct PolarChart {
  std::string title;
  std::vector<Series> series;
};

// Two to a row.
std::string draw_polar_charts(const std::string& file_name, const std::vector<PolarChart>& charts);

struct NamedSignal {
  std::string title;
  std::span<const float> samples;
};

// One above another, on one colour scale.
std::string draw_spectrograms(const std::string& file_name, const std::vector<NamedSignal>& signals,
                              int rate);

}  // namespace dualmic::tool
