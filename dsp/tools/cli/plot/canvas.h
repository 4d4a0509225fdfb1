#pragma once

#include <cairo.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/plot/plot.h"

namespace dualmic::tool {

struct Point {
  double x, y;
};

struct Box {
  double left, top, width, height;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct Colour {
  double red, green, blue;
};

inline constexpr Colour grid_colour{0.86, 0.86, 0.86};

Colour series_colour(std::size_t index);

// A range of values, and the step between its labels.
struct Axis {
  static Axis exactly(double low, double high, std::string label);
  // Widened to whole steps.
  static Axis around(double low, double high, std::string label);

  double share(double value) const { return (value - low) / (high - low); }
  std::vector<double> ticks() const;

  double low, high, step;
  std::string label;
};

// A white page, measured in pixels from its top left corner.
class Canvas {
public:
  Canvas(const std::string& file_name, int width, int height);

  // `anchor` is 0 for the text to start at the point, 0.5 to be centred on it, and 1 to end there. Returns
  // the text's width.
  double text(Point at, const std::string& words, double anchor = 0, double turn = 0);
  double number(Point at, double value, double anchor, const char* unit = "");
  void title(Point at, const std::string& words, double anchor = 0);
  void line(std::span<const Point> points, Colour colour, double width = 1);
  // Stretches `pixels`, in rows of `columns` from the top, over the box.
  void image(const Box& box, std::span<const Colour> pixels, int columns);
  // A grid in the box, and labels beside it.
  void axes(const Box& box, const Axis& x, const Axis& y);
  // In one row.
  void legend(Point at, const std::vector<Series>& series);

  // The file's bytes.
  std::string finish();

private:
  using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

  std::string bytes_;
  Surface surface_{nullptr, cairo_surface_destroy};
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> context_{nullptr, cairo_destroy};
};

}  // namespace dualmic::tool
