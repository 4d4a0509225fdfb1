#include <algorithm>
#include <cmath>
#include <optional>

#include "core/fast_math.h"
#include "tools/cli/plot/canvas.h"
#include "tools/cli/plot/plot.h"

namespace dualmic::tool {
namespace {

constexpr int chart_width = 900;
constexpr int chart_height = 290;
constexpr int polar_size = 460;
constexpr double polar_radius = 165;
constexpr int polar_range_db = 30;
constexpr double series_width = 1.6;

Axis fitted_axis(const LineChart& chart, std::vector<double> Series::* values, const std::string& label) {
  std::optional<double> low;
  std::optional<double> high;
  for (const Series& series : chart.series) {
    for (const double value : series.*values) {
      if (std::isfinite(value)) {
        low = std::min(low.value_or(value), value);
        high = std::max(high.value_or(value), value);
      }
    }
  }
  return Axis::around(low.value_or(0), high.value_or(0), label);
}

// `place` turns an x and a y into a point of the canvas.
template <class Place>
void draw_series(Canvas& canvas, const std::vector<Series>& all, bool closed, const Place& place) {
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Series& series = all[index];
    std::vector<Point> points(series.x.size());
    std::ranges::transform(series.x, series.y, points.begin(), place);
    if (closed && !points.empty()) {
      points.push_back(points.front());
    }
    canvas.line(points, series_colour(index), series_width);
  }
}

void draw_line_chart(Canvas& canvas, const LineChart& chart, double top) {
  const Box box{75, top + 50, chart_width - 105, chart_height - 95};
  const Axis x = fitted_axis(chart, &Series::x, chart.x_label);
  const Axis y = fitted_axis(chart, &Series::y, chart.y_label);
  canvas.title({box.left, top + 16}, chart.title);
  canvas.legend({box.left, top + 36}, chart.series);
  canvas.axes(box, x, y);
  draw_series(canvas, chart.series, false, [&](double along, double up) {
    return Point{box.left + box.width * x.share(along), box.bottom() - box.height * y.share(up)};
  });
}

void draw_polar_chart(Canvas& canvas, const PolarChart& chart, Point corner) {
  const Point centre{corner.x + polar_size / 2.0, corner.y + polar_size / 2.0};
  const auto place = [centre](double degrees, double db) {
    const double radius = polar_radius * std::clamp(1 + db / polar_range_db, 0.0, 1.12);
    return Point{centre.x - radius * std::sin(radians(degrees)),
                 centre.y - radius * std::cos(radians(degrees))};
  };
  for (int degrees = 0; degrees < 360; degrees += 30) {
    canvas.line({{centre, place(degrees, 0)}}, grid_colour);
    canvas.number(place(degrees, 3.5), degrees, 0.5, "°");
  }
  for (int db = 0; db > -polar_range_db; db -= 10) {
    std::vector<Point> ring;
    for (int degrees = 0; degrees <= 360; degrees += 3) {
      ring.push_back(place(degrees, db));
    }
    canvas.line(ring, grid_colour);
    canvas.number(place(-75, db), db, 1, " dB");
  }
  canvas.title({centre.x, corner.y + 18}, chart.title, 0.5);
  canvas.legend({corner.x + 30, corner.y + polar_size - 20}, chart.series);
  draw_series(canvas, chart.series, true, place);
}

}  // namespace

std::string checked_picture_name(const std::string& file_name) {
  if (!file_name.empty()) {
    const Canvas trial(file_name, 1, 1);
  }
  return file_name;
}

std::string draw_line_charts(const std::string& file_name, const std::vector<LineChart>& charts) {
  Canvas canvas(file_name, chart_width, chart_height * static_cast<int>(charts.size()));
  for (std::size_t i = 0; i < charts.size(); ++i) {
    draw_line_chart(canvas, charts[i], static_cast<double>(i * chart_height));
  }
  return canvas.finish();
}

std::string draw_polar_charts(const std::string& file_name, const std::vector<PolarChart>& charts) {
  const auto count = static_cast<int>(charts.size());
  Canvas canvas(file_name, polar_size * std::min(count, 2), polar_size * ((count + 1) / 2));
  for (int i = 0; i < count; ++i) {
    const auto [row, column] = std::div(i, 2);
    draw_polar_chart(canvas, charts[i], {1.0 * column * polar_size, 1.0 * row * polar_size});
  }
  return canvas.finish();
}

}  // namespace dualmic::tool
