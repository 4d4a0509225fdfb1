// A long stream of speech, faults and silence. SOAK_HOURS sets its length.
#include <malloc.h>

#include "driver.h"
#include "support/faulty_device.h"
#include "tools/analysis/metrics.h"

namespace dualmic::test {
namespace {

constexpr int rate = 16000;
constexpr std::size_t buffer_frames = 1000;
constexpr double default_hours = 0.1;
constexpr GstClockTime buffer_duration = buffer_frames * GST_SECOND / rate;
// The capture clock runs 100 parts in a million slow.
constexpr GstClockTime buffer_period = buffer_duration + buffer_duration / 10000;

// Keeps only the output of the latest passage.
class LongStream {
public:
  explicit LongStream(Method method) : driver_(method, "post-messages=true") {}

  double hours() const { return static_cast<double>(frames_in_) / rate / 3600; }

  // Returns the output aligned with the passage, less its last few frames.
  Samples play(const offline::Stereo& passage) {
    const std::size_t held = frames_in_ - frames_out_;
    driver_.samples.clear();
    for (std::size_t done = 0; done < passage.frames(); done += buffer_frames, frames_in_ += buffer_frames) {
      driver_.clock = frames_in_ / buffer_frames * buffer_period;
      driver_.feed(std::span(passage.samples).subspan(2 * done, 2 * buffer_frames), buffer_frames);
    }
    for (const Driver::Output& output : driver_.outputs) {
      const GstClockTime expected =
          frames_out_ / buffer_frames * buffer_period + frames_out_ % buffer_frames * GST_SECOND / rate;
      if (GST_BUFFER_PTS(output.buffer.get()) != expected) {
        ck_abort_msg("a timestamp is wrong after %g hours", hours());
      }
      frames_out_ += output.frames;
    }
    driver_.outputs.clear();
    driver_.messages(GST_MESSAGE_ERROR);
    fail_unless_equals_uint64(frames_in_ - frames_out_, driver_.delay());
    fail_unless(std::ranges::all_of(driver_.samples, [](float sample) { return std::isfinite(sample); }));
    return {driver_.samples.begin() + static_cast<std::ptrdiff_t>(held), driver_.samples.end()};
  }

private:
  Driver driver_;
  std::size_t frames_in_ = 0;
  std::size_t frames_out_ = 0;
};

std::size_t bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace

TEST_ON_BOTH(soak) {
  const char* asked = g_getenv("SOAK_HOURS");
  const double hours = asked != nullptr ? g_ascii_strtod(asked, nullptr) : default_hours;
  const offline::Scene scene = spoken_scene(method, rate, 7);
  const offline::Stereo healthy = scene.mixture();
  const offline::Stereo silence{rate, std::vector<float>(healthy.samples.size())};
  const Samples speech = scene.speech.channel(0);

  LongStream stream(method);
  const auto settled_quality = [&] {
    stream.play(healthy);
    stream.play(healthy);
    return offline::si_sdr(speech, stream.play(healthy));
  };
  const double first_quality = settled_quality();
  const std::size_t first_bytes = bytes_in_use();
  double worst_quality = first_quality;
  for (std::size_t cycle = 0; stream.hours() < hours; ++cycle) {
    stream.play(damaged(healthy, damages.at(cycle % damages.size()), cycle / damages.size() % 2));
    stream.play(cycle % 2 == 0 ? silence : scene.noise);
    worst_quality = std::min(worst_quality, settled_quality());
  }
  const auto growth = static_cast<long>(bytes_in_use() - first_bytes);
  g_print("%s, %.1f hours: SI-SDR %.2f dB at first and %.2f dB at worst; the heap grew by %ld bytes\n",
          method_name(method), stream.hours(), first_quality, worst_quality, growth);
  fail_unless(worst_quality > first_quality - 1);
  fail_unless(growth < 65536);
}

}  // namespace dualmic::test
