#include <algorithm>
#include <array>
#include <cmath>

#include "core/fast_math.h"
#include "tools/analysis/fourier.h"
#include "tools/cli/plot/canvas.h"
#include "tools/cli/plot/plot.h"

namespace dualmic::tool {
namespace {

constexpr int columns = 900;
constexpr int rows = 256;
constexpr int panel_height = rows + 75;
constexpr int left_margin = 75;
constexpr int right_margin = 95;
constexpr int range_db = 80;
constexpr double frame_seconds = 0.02;

// From black through purple and orange to pale yellow, growing lighter all the way.
Colour heat(double db) {
  constexpr std::array<Colour, 5> stops{
      {{0, 0, 0.02}, {0.33, 0.06, 0.45}, {0.73, 0.21, 0.36}, {0.98, 0.55, 0.1}, {0.99, 0.99, 0.7}}};
  const double position = std::clamp(1 + db / range_db, 0.0, 0.9999) * (stops.size() - 1);
  const Colour& from = stops[static_cast<std::size_t>(position)];
  const Colour& to = stops[static_cast<std::size_t>(position) + 1];
  const double share = position - std::floor(position);
  return {std::lerp(from.red, to.red, share), std::lerp(from.green, to.green, share),
          std::lerp(from.blue, to.blue, share)};
}

// The mean power in each pixel, in rows from the top. The columns together span `length` samples.
std::vector<double> pixel_powers(std::span<const float> samples, std::size_t length, int rate) {
  offline::RealFft fft(std::max<std::size_t>(static_cast<std::size_t>(frame_seconds * rate), 2UL * rows));
  const std::vector<double> window = offline::hann_window(fft.size());
  const std::size_t half = fft.size() / 2;
  const std::size_t frames = length / columns / half + 1;  // in each column
  std::vector<double> powers(std::size_t{columns} * rows, tiny_power);
  std::vector<double> frame(fft.size());
  for (std::size_t n = 0; n < columns * frames; ++n) {
    const std::size_t end = n * length / (columns * frames) + half;
    for (std::size_t i = 0; i < frame.size(); ++i) {
      const bool inside = end + i >= frame.size() && end + i - frame.size() < samples.size();
      frame[i] = inside ? window[i] * samples[end + i - frame.size()] : 0;
    }
    const offline::HalfSpectrum spectrum = fft.forward(frame);
    for (std::size_t k = 0; k < half; ++k) {
      powers[(rows - 1 - k * rows / half) * columns + n / frames] += std::norm(spectrum[k]);
    }
  }
  return powers;
}

void draw_colour_scale(Canvas& canvas, const Box& box) {
  std::vector<Colour> scale(rows);
  for (int row = 0; row < rows; ++row) {
    scale[row] = heat(-1.0 * range_db * row / rows);
  }
  canvas.image(box, scale, 1);
  for (int db = 0; db <= range_db; db += 20) {
    canvas.number({box.right() + 5, box.top + box.height * db / range_db}, -db, 0, " dB");
  }
}

}  // namespace

std::string draw_spectrograms(const std::string& file_name, const std::vector<NamedSignal>& signals,
                              int rate) {
  Canvas canvas(file_name, left_margin + columns + right_margin,
                panel_height * static_cast<int>(signals.size()));
  std::size_t length = 1;
  for (const NamedSignal& signal : signals) {
    length = std::max(length, signal.samples.size());
  }
  std::vector<std::vector<double>> panels;
  double loudest = 0;
  for (const NamedSignal& signal : signals) {
    loudest =
        std::max(loudest, std::ranges::max(panels.emplace_back(pixel_powers(signal.samples, length, rate))));
  }
  for (std::size_t i = 0; i < signals.size(); ++i) {
    const Box box{left_margin, static_cast<double>(i * panel_height) + 32, columns, rows};
    canvas.title({box.left, box.top - 15}, signals[i].title);
    canvas.axes(box, Axis::exactly(0, static_cast<double>(length) / rate, "Time (s)"),
                Axis::exactly(0, rate / 2000.0, "Frequency (kHz)"));
    std::vector<Colour> pixels(panels[i].size());
    std::ranges::transform(panels[i], pixels.begin(),
                           [loudest](double power) { return heat(db_from_power(power / loudest)); });
    canvas.image(box, pixels, columns);
    draw_colour_scale(canvas, {box.right() + 15, box.top, 14, rows});
  }
  return canvas.finish();
}

}  // namespace dualmic::tool
