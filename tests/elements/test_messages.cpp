// Element messages: when they come, and what they measure.
#include "driver.h"
#include "tools/analysis/metrics.h"
#include "tools/simulation/scene.h"

namespace dualmic::test {
namespace {

guint64 time_in(const Owned<GstMessage>& message, const char* field) {
  guint64 time = 0;
  fail_unless(gst_structure_get_uint64(gst_message_get_structure(message.get()), field, &time), "%s", field);
  return time;
}

// The only message about half a second of noise from this angle.
Owned<GstMessage> heard_from(double degrees, const offline::Device& device, int rate, Method method,
                             const std::string& properties) {
  offline::Random random(1);
  const auto response = point_response(device, offline::Room::free_field(), {degrees, 3}, rate, random);
  const auto source = offline::sensor_noise(rate, rate / 2, random).channel(0);
  offline::Scene scene = offline::quiet_scene(convolve(source, response, source.size()));
  scene.add_noise(offline::sensor_noise(rate, source.size(), random), 20);
  offline::Stereo input = scene.mixture();
  input.scale(0.05);
  Driver driver(method, "post-messages=true interval=1000000000 " + properties, {.rate = rate});
  driver.run(input.samples, 1000);
  return std::move(driver.messages(GST_MESSAGE_ELEMENT).at(0));
}

}  // namespace

TEST_ON_BOTH(messages_are_off_by_default_and_switch_while_playing) {
  const Samples input = voice_in_noise(3200);
  Driver driver(method);
  for (const std::size_t expected : {0, 2, 0}) {
    driver.feed(input);
    fail_unless_equals_uint64(driver.messages(GST_MESSAGE_ELEMENT).size(), expected);
    driver.set("post-messages", expected == 0 ? "true" : "false");
  }
  driver.set("interval", "1");
  driver.feed(input);
  fail_unless_equals_uint64(driver.messages(GST_MESSAGE_ELEMENT).size(), 3200 / 256);
}

TEST_ON_BOTH(messages_cover_the_stream_with_the_times_that_level_gives) {
  for (const std::size_t frames : {77, 8800}) {
    Driver driver(method, "post-messages=true");
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = driver.clock = 5 * GST_SECOND;
    segment.time = 2 * GST_SECOND;
    segment.base = GST_SECOND;
    driver.send(gst_event_new_segment(&segment));
    driver.run(voice_in_noise(8800), frames);
    GstClockTime elapsed = 0;
    for (const auto& message : driver.messages(GST_MESSAGE_ELEMENT)) {
      fail_unless(gst_message_has_name(message.get(), "dualmic"));
      fail_unless_equals_uint64(time_in(message, "timestamp"), segment.start + elapsed);
      fail_unless_equals_uint64(time_in(message, "stream-time"), segment.time + elapsed);
      fail_unless_equals_uint64(time_in(message, "running-time"), segment.base + elapsed);
      fail_unless_equals_uint64(time_in(message, "duration"),
                                (elapsed < 500 * GST_MSECOND ? 100 : 50) * GST_MSECOND);
      elapsed += time_in(message, "duration");
      fail_unless_equals_uint64(time_in(message, "endtime"), segment.time + elapsed);
    }
    fail_unless_equals_uint64(elapsed, 550 * GST_MSECOND);
  }
}

TEST_ON_BOTH(silence_reports_no_speech_and_no_direction) {
  Driver driver(method, "post-messages=true");
  driver.feed(Samples(2UL * 1600));
  const Owned<GstMessage> message = std::move(driver.messages(GST_MESSAGE_ELEMENT).at(0));
  fail_unless(number_in(message, "speech-presence") == 0 && number_in(message, "attenuation") == 0);
  fail_unless(number_in(message, "snr") == -30);
  fail_if(gst_structure_has_field(gst_message_get_structure(message.get()), "delay"));
}

TEST_ON_BOTH(attenuation_is_what_the_samples_show) {
  const Samples input = voice_in_noise(32000);
  for (const char* properties : {"bypass=true", "primary-channel=0", "primary-channel=1"}) {
    Driver driver(method, std::string("post-messages=true interval=2000000000 ") + properties);
    const double output = offline::energy(driver.run(input));
    const int primary = std::string_view(properties).ends_with('1') ? 1 : 0;
    const double truth = db_from_power(offline::energy(channel_of(input, primary)) / output);
    const double reported = number_in(driver.messages(GST_MESSAGE_ELEMENT).at(0), "attenuation");
    // Overlap-add cannot add energy, and loses up to half of it where successive filters disagree.
    const double unreported = truth - reported;
    fail_unless(unreported > -0.2 && unreported < (std::string_view(properties) == "bypass=true" ? 0.2 : 3),
                "%g dB for %g with %s", reported, truth, properties);
  }
}

TEST_ONCE(direction_and_delay_are_the_sources) {
  for (const auto& [spacing, rate] : {std::pair{0.02, 48000}, {0.1, 16000}, {0.3, 8000}}) {
    const auto device = offline::Device::omnis(spacing);
    for (const double degrees : {30, 90, 125}) {
      const std::string placed = "mic-spacing=" + as_text(spacing);
      const double direction =
          number_in(heard_from(degrees, device, rate, Method::mvdr, placed), "direction");
      fail_unless(std::abs(direction - degrees) < 3, "%g for %g at %g m", direction, degrees, spacing);

      const Owned<GstMessage> unplaced = heard_from(degrees, device, rate, Method::mvdr, "primary-channel=1");
      const double delay = -spacing * std::cos(radians(degrees)) / speed_of_sound;
      fail_unless(std::abs(number_in(unplaced, "delay") - delay) < 5e-6);
      fail_if(gst_structure_has_field(gst_message_get_structure(unplaced.get()), "direction"));
    }
  }
}

TEST_ONCE(side_is_the_sources) {
  for (const auto& device : {offline::Device::back_to_back(), offline::Device::omnis(0.0096)}) {
    for (const auto& [degrees, side] : {std::pair{0, "front"}, {50, "front"}, {90, "side"}, {170, "rear"}}) {
      const Owned<GstMessage> message = heard_from(degrees, device, 48000, Method::back_to_back, "");
      fail_unless_equals_string(gst_structure_get_string(gst_message_get_structure(message.get()), "side"),
                                side);
    }
  }
}

}  // namespace dualmic::test
