// Seeded tests of what must hold whatever the format, the settings, the buffer sizes and the events.
#include <algorithm>

#include "driver.h"
#include "tools/simulation/random.h"

namespace dualmic::test {
namespace {

using offline::Random;

template <class Items>
auto pick(Random& random, const Items& items) {
  return items[random.index(std::size(items))];
}

Format random_format(Random& random, int rate) {
  constexpr std::array formats{"F32LE", "F64LE", "S16LE", "S16BE", "S24LE", "S24_32LE", "S32LE"};
  return {.samples = pick(random, formats), .rate = rate, .planar = random.chance(0.3)};
}

int random_rate(Random& random) {
  constexpr std::array rates{8000, 11025, 16000, 44100, 48000, 96000, 192000};
  return random.chance(0.7) ? pick(random, rates) : static_cast<int>(random.log_uniform(8000, 192000));
}

// What must come out in bypass, worked out frame by frame.
struct Expected {
  void add(const Samples& stereo, GstClockTime time, int rate) {
    for (std::size_t i = 0; i < stereo.size() / 2; ++i) {
      samples.push_back(stereo[2 * i]);
      times.push_back(time + GST_FRAMES_TO_CLOCK_TIME(i, rate));
      starts_run.push_back(std::exchange(run_ended, false));
    }
  }
  void discard_after(std::size_t frames) {
    samples.resize(frames);
    times.resize(frames);
    starts_run.resize(frames);
  }

  Samples samples;
  std::vector<GstClockTime> times;
  std::vector<bool> starts_run;
  bool run_ended = true;
};

void end_run(Driver& driver, Random& random, int& rate, Expected& expected) {
  switch (random.index(7)) {
    case 0:
      driver.send(gst_event_new_gap(driver.clock, GST_MSECOND));
      break;
    case 1:
      driver.send_segment(static_cast<GstClockTime>(random.uniform(1, 1e15)));
      break;
    case 2:
      driver.send(gst_event_new_stream_start(std::to_string(random.uniform()).c_str()));
      break;
    case 3:
      rate = rate == 8000 ? 32000 : 8000;
      driver.set_format(random_format(random, rate));
      break;
    case 4: {
      GstBuffer* empty = gst_buffer_new();
      GST_BUFFER_FLAG_SET(empty, GST_BUFFER_FLAG_DISCONT);
      fail_unless_equals_int(driver.push(empty), GST_FLOW_OK);
      break;
    }
    case 5:
      driver.clock += 41 * GST_MSECOND;
      break;
    default:
      expected.discard_after(driver.frames_out());
      driver.flush();
  }
  expected.run_ended = true;
}

}  // namespace

TEST_ON_BOTH(any_order_of_buffers_and_events_keeps_samples_and_times) {
  for (int seed = 0; seed < 25; ++seed) {
    Random random(seed);
    int rate = random_rate(random);
    std::string framing;
    for (const char* name : {"frame-duration", "overlap"}) {
      const Parameter& parameter = parameter_named(method, name);
      framing +=
          std::string(" ") + name + "=" + as_text(random.uniform(parameter.minimum, parameter.maximum));
    }
    Driver driver(method, "bypass=true post-filter=none post-messages=true" + framing,
                  random_format(random, rate));
    Expected expected;
    for (int step = 0; step < 40; ++step) {
      if (random.chance(0.2)) {
        end_run(driver, random, rate, expected);
      } else if (random.chance(0.1)) {
        driver.set_format(random_format(random, rate));
      } else {
        const auto frames = static_cast<std::size_t>(random.log_uniform(1, rate / 10.0));
        const Samples input = voice_in_noise(frames, rate, step);
        driver.clock += random.index(GST_MSECOND);
        expected.add(input, driver.clock, rate);
        driver.feed(input, frames);
      }
    }
    fail_unless(largest_difference(driver.run({}), expected.samples) < 1e-4F, "seed %d", seed);
    long runs = 0;
    for (const auto& [buffer, start, frames] : driver.outputs) {
      fail_unless_equals_uint64(GST_BUFFER_PTS(buffer.get()), expected.times[start]);
      fail_unless(GST_BUFFER_IS_DISCONT(buffer.get()) == expected.starts_run[start], "seed %d", seed);
      runs += static_cast<long>(expected.starts_run[start]);
    }
    fail_unless_equals_int(runs, std::count(expected.starts_run.begin(), expected.starts_run.end(), true));
  }
}

TEST_ON_BOTH(extreme_settings_give_sane_output_however_it_is_cut) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const int rate = random_rate(random);
    std::string properties;
    for (const Parameter& parameter : parameters(method)) {
      if (random.chance(0.6) && std::string_view(parameter.name) != "bypass") {
        properties += std::string(" ") + parameter.name + "=" +
                      parameter_text(parameter, pick(random, extremes(parameter)));
      }
    }
    const Samples input = voice_in_noise(rate * 3 / 10, rate, seed);
    const Samples output = Driver(method, properties, {.rate = rate}).run(input, input.size());
    fail_unless_equals_int(output.size(), input.size() / (properties.contains("image=true") ? 1 : 2));
    fail_unless(largest_difference(output, Samples(output.size())) < 4 * std::ranges::max(input),
                "at %d Hz with%s", rate, properties.c_str());
    fail_unless(
        Driver(method, properties + " post-messages=true interval=7654321", {.rate = rate, .planar = true})
                .run(input, 50 + random.index(1000)) == output,
        "at %d Hz with%s", rate, properties.c_str());
  }
}

}  // namespace dualmic::test
