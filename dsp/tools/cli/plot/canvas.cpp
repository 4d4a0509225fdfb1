#include "tools/cli/plot/canvas.h"

#include <cairo-svg.h>
#include <glib.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/error.h"

namespace dualmic::tool {
namespace {

constexpr double font_size = 12;

cairo_status_t append(void* bytes, const unsigned char* data, unsigned int length) {
  static_cast<std::string*>(bytes)->append(data, data + length);
  return CAIRO_STATUS_SUCCESS;
}

void set_font(cairo_t* context, cairo_font_weight_t weight) {
  cairo_select_font_face(context, "sans-serif", CAIRO_FONT_SLANT_NORMAL, weight);
  cairo_set_font_size(context, font_size);
}

}  // namespace

// Okabe and Ito's palette, which colour-blind readers can tell apart.
Colour series_colour(std::size_t index) {
  constexpr std::array<Colour, 6> palette{{{0, 0.45, 0.7},
                                           {0.84, 0.37, 0},
                                           {0, 0.62, 0.45},
                                           {0.8, 0.47, 0.65},
                                           {0.9, 0.62, 0},
                                           {0.34, 0.71, 0.91}}};
  return palette[index % palette.size()];
}

Axis Axis::exactly(double low, double high, std::string label) {
  const double rough = (high - low) / 8;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double multiple : {5, 2, 1}) {
    step = multiple * decade >= rough ? multiple * decade : step;
  }
  return {low, high, step, std::move(label)};
}

Axis Axis::around(double low, double high, std::string label) {
  const double margin = high - low > 1e-6 * (1 + std::abs(high)) ? 0 : 1 + 0.01 * std::abs(high);
  Axis axis = exactly(low - margin, high + margin, std::move(label));
  axis.low = std::floor(axis.low / axis.step) * axis.step;
  axis.high = std::ceil(axis.high / axis.step) * axis.step;
  return axis;
}

std::vector<double> Axis::ticks() const {
  std::vector<double> values;
  for (auto i = std::lround(std::ceil(low / step - 1e-6)); static_cast<double>(i) <= high / step + 1e-6;
       ++i) {
    values.push_back(static_cast<double>(i) * step);
  }
  return values;
}

Canvas::Canvas(const std::string& file_name, int width, int height) {
  g_autofree char* name = g_ascii_strdown(file_name.c_str(), -1);
  if (std::string_view(name).ends_with(".png")) {
    surface_.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height));
  } else if (std::string_view(name).ends_with(".svg")) {
    surface_.reset(cairo_svg_surface_create_for_stream(append, &bytes_, width, height));
  } else {
    throw Error(file_name + ": a picture's name must end in .png or .svg");
  }
  context_.reset(cairo_create(surface_.get()));
  cairo_set_source_rgb(context_.get(), 1, 1, 1);
  cairo_paint(context_.get());
  cairo_set_line_join(context_.get(), CAIRO_LINE_JOIN_ROUND);
  set_font(context_.get(), CAIRO_FONT_WEIGHT_NORMAL);
}

double Canvas::text(Point at, const std::string& words, double anchor, double turn) {
  cairo_t* context = context_.get();
  // File names need not be UTF-8, and cairo stops drawing for good at a bad byte.
  g_autofree char* valid = g_utf8_make_valid(words.c_str(), -1);
  cairo_text_extents_t extents;
  cairo_text_extents(context, valid, &extents);
  cairo_save(context);
  cairo_translate(context, at.x, at.y);
  cairo_rotate(context, turn);
  cairo_move_to(context, -anchor * extents.x_advance, 0.35 * font_size);
  cairo_set_source_rgb(context, 0.1, 0.1, 0.1);
  cairo_show_text(context, valid);
  cairo_restore(context);
  cairo_new_path(context);
  return extents.x_advance;
}

double Canvas::number(Point at, double value, double anchor, const char* unit) {
  std::array<char, G_ASCII_DTOSTR_BUF_SIZE> digits{};
  return text(at, std::string(g_ascii_formatd(digits.data(), digits.size(), "%g", value)) + unit, anchor);
}

void Canvas::title(Point at, const std::string& words, double anchor) {
  set_font(context_.get(), CAIRO_FONT_WEIGHT_BOLD);
  text(at, words, anchor);
  set_font(context_.get(), CAIRO_FONT_WEIGHT_NORMAL);
}

void Canvas::line(std::span<const Point> points, Colour colour, double width) {
  cairo_t* context = context_.get();
  for (const Point& point : points) {
    if (std::isfinite(point.x) && std::isfinite(point.y)) {
      cairo_line_to(context, point.x, point.y);
    } else {
      cairo_new_sub_path(context);
    }
  }
  cairo_set_source_rgb(context, colour.red, colour.green, colour.blue);
  cairo_set_line_width(context, width);
  cairo_stroke(context);
}

void Canvas::image(const Box& box, std::span<const Colour> pixels, int columns) {
  const int rows = static_cast<int>(pixels.size()) / columns;
  const Surface source(cairo_image_surface_create(CAIRO_FORMAT_RGB24, columns, rows), cairo_surface_destroy);
  // Rows of 32-bit pixels have no padding.
  auto* data = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(source.get()));
  const auto byte = [](double share) { return static_cast<std::uint32_t>(255 * share); };
  for (const Colour& pixel : pixels) {
    *data++ = byte(pixel.red) << 16U | byte(pixel.green) << 8U | byte(pixel.blue);
  }
  cairo_surface_mark_dirty(source.get());
  cairo_t* context = context_.get();
  cairo_save(context);
  cairo_translate(context, box.left, box.top);
  cairo_scale(context, box.width / columns, box.height / rows);
  cairo_set_source_surface(context, source.get(), 0, 0);
  cairo_pattern_set_extend(cairo_get_source(context), CAIRO_EXTEND_PAD);
  cairo_rectangle(context, 0, 0, columns, rows);
  cairo_fill(context);
  cairo_restore(context);
}

void Canvas::axes(const Box& box, const Axis& x, const Axis& y) {
  for (const double value : x.ticks()) {
    const double at = std::floor(box.left + box.width * x.share(value)) + 0.5;
    line({{{at, box.top}, {at, box.bottom() + 4}}}, grid_colour);
    number({at, box.bottom() + 13}, value, 0.5);
  }
  for (const double value : y.ticks()) {
    const double at = std::floor(box.bottom() - box.height * y.share(value)) + 0.5;
    line({{{box.left - 4, at}, {box.right(), at}}}, grid_colour);
    number({box.left - 7, at}, value, 1);
  }
  text({box.left + box.width / 2, box.bottom() + 31}, x.label, 0.5);
  text({box.left - 55, box.top + box.height / 2}, y.label, 0.5, -std::numbers::pi / 2);
}

void Canvas::legend(Point at, const std::vector<Series>& series) {
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (!series[i].label.empty()) {
      line({{at, {at.x + 14, at.y}}}, series_colour(i), 3);
      at.x += 30 + text({at.x + 18, at.y}, series[i].label);
    }
  }
}

std::string Canvas::finish() {
  cairo_status_t status = cairo_status(context_.get());
  if (status == CAIRO_STATUS_SUCCESS && cairo_surface_get_type(surface_.get()) == CAIRO_SURFACE_TYPE_IMAGE) {
    status = cairo_surface_write_to_png_stream(surface_.get(), append, &bytes_);
  }
  if (status != CAIRO_STATUS_SUCCESS) {
    throw Error(std::string("cannot draw the picture: ") + cairo_status_to_string(status));
  }
  cairo_surface_finish(surface_.get());
  return bytes_;
}

}  // namespace dualmic::tool
