// One to eight channels of input, and the warnings about them.
#include "driver.h"
#include "support/faulty_device.h"
#include "tools/analysis/metrics.h"

namespace dualmic::test {
namespace {

// Microphones 0 and 1 go to these channels, and the others hold a loud tone.
Samples spread_over(int channels, std::array<int, 2> pair, std::span<const float> stereo) {
  Samples wide(stereo.size() / 2 * channels);
  for (std::size_t i = 0; i < wide.size(); ++i) {
    const auto channel = static_cast<int>(i % channels);
    const std::size_t frame = i / channels;
    wide[i] = channel == pair[0]
                  ? stereo[2 * frame]
                  : (channel == pair[1] ? stereo[2 * frame + 1] : 0.5F * std::sin(static_cast<float>(frame)));
  }
  return wide;
}

std::vector<std::string> warnings_of(const Driver& driver) {
  std::vector<std::string> texts;
  for (const auto& message : driver.messages(GST_MESSAGE_WARNING)) {
    texts.push_back(text_of(message.get()));
  }
  return texts;
}

}  // namespace

TEST_ON_BOTH(any_two_of_up_to_eight_channels_can_be_the_microphones) {
  const Samples stereo = voice_in_noise(6000);
  const Samples expected = Driver(method).run(stereo);
  for (int channels = 2; channels <= 8; ++channels) {
    const std::array pair{channels - 1, channels / 3};
    const std::string choice =
        "input-channels=\"" + std::to_string(pair[0]) + "," + std::to_string(pair[1]) + "\"";
    const Format format{.planar = channels % 2 == 0, .channels = channels};
    fail_unless(Driver(method, choice, format).run(spread_over(channels, pair, stereo)) == expected);
    fail_unless(Driver(method, "", format).run(spread_over(channels, {0, 1}, stereo)) == expected);
  }
}

TEST_ON_BOTH(upstream_is_asked_for_two_channels_or_else_for_enough) {
  for (const auto& [properties, first_choice, mono_will_do] : {std::tuple{"", 2, true},
                                                               {"input-channels=\"0,2\"", 4, false},
                                                               {"input-channels=\"4,1\"", 6, false}}) {
    const Owned<GstElement> element = make_element(method, properties);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element.get(), "sink");
    const Owned<GstCaps> source(gst_caps_from_string("audio/x-raw,channels=[1,32]"));
    const Owned<GstCaps> caps(gst_pad_query_caps(pad, source.get()));
    int channels = 0;
    fail_unless(gst_structure_get_int(gst_caps_get_structure(caps.get(), 0), "channels", &channels));
    fail_unless_equals_int(channels, first_choice);
    const Owned<GstCaps> mono(gst_caps_from_string("audio/x-raw,channels=1"));
    fail_unless_equals_int(gst_caps_can_intersect(caps.get(), mono.get()), mono_will_do);
  }
}

TEST_ON_BOTH(mono_is_denoised_as_one_microphone_twice_is_but_with_no_warning) {
  const offline::Scene scene = spoken_scene(method, 16000, 4);
  const Samples mono = scene.mixture().channel(0);
  Driver once(method, "primary-channel=1", {.channels = 1});
  Driver twice(method);
  const Samples speech = scene.speech.channel(0);
  const double gain = offline::si_sdr(speech, once.run(mono)) - offline::si_sdr(speech, mono);
  fail_unless(gain > 2, "%.1f dB", gain);
  fail_unless(offline::si_sdr(once.samples,
                              twice.run(offline::convolve(mono, {16000, {1, 1}}, mono.size()).samples)) > 40);
  fail_unless(warnings_of(once).empty());
  const auto warnings = warnings_of(twice);
  fail_unless(warnings.size() == 1 && warnings[0].contains("one microphone twice"));
}

TEST_ON_BOTH(the_number_of_channels_can_change_in_mid_stream) {
  const offline::Scene scene = spoken_scene(method, 16000, 6, 20);
  const Samples stereo = scene.mixture().samples;
  Driver driver(method);
  constexpr std::size_t part = 2L * 19200;
  for (std::size_t start = 0; const int channels : {2, 1, 4, 1, 2}) {
    driver.set_format({.channels = channels});
    driver.feed(spread_over(channels, {0, 1}, std::span(stereo).subspan(start, part)));
    start += part;
  }
  const Samples& output = driver.run({});
  fail_unless_equals_int(output.size(), stereo.size() / 2);
  fail_unless(offline::si_sdr(scene.speech.channel(0), output) > 12);
  fail_unless(warnings_of(driver).empty());
}

TEST_ON_BOTH(a_stereo_image_has_two_channels_unless_downstream_takes_only_one) {
  const Samples input = voice_in_noise(6000);
  const Samples mono = Driver(method).run(input);
  Driver wide(method, "stereo-image=true");
  wide.run(input);
  fail_unless_equals_int(wide.output_format.channels, 2);
  fail_unless(largest_difference(channel_of(wide.samples, 0), mono) < 1e-6);
  fail_unless(largest_difference(channel_of(wide.samples, 1), mono) > 1e-3);
  fail_unless(Driver(method, "stereo-image=true", {}, "audio/x-raw,channels=1").run(input) == mono);
  fail_unless(largest_difference(Driver(method, "stereo-image=true bypass=true").run(input), input) < 1e-5);
}

TEST_ON_BOTH(each_kind_of_fault_is_told_once_and_names_the_input_s_channel) {
  offline::Stereo input = spoken_scene(method, 16000, 7, 20).mixture();
  input = damaged(input, damage_named("offset"), 0);
  input = damaged(damaged(input, damage_named("dead"), 1, 2, 3), damage_named("dead"), 1, 5);
  Driver driver(method, "input-channels=\"1,3\"", {.channels = 4});
  driver.run(spread_over(4, {1, 3}, input.samples));
  const auto warnings = warnings_of(driver);
  fail_unless_equals_int(warnings.size(), 2);
  fail_unless(warnings[0].starts_with("Channel 1 has a DC offset") &&
              warnings[1].starts_with("Channel 3 carries no sound"));
}

TEST_ON_BOTH(fault_handling_repairs_or_only_warns_or_does_neither) {
  const offline::Scene scene = spoken_scene(method, 16000, 3, 20);
  const Samples input = damaged(scene.mixture(), damage_named("dead"), 0).samples;
  for (const auto& [choice, warns, repairs] :
       {std::tuple{"repair", true, true}, {"warn", true, false}, {"off", false, false}}) {
    Driver driver(method, std::string("fault-handling=") + choice);
    fail_unless_equals_int(
        offline::energy(driver.run(input)) > 0.3 * offline::energy(scene.speech.channel(1)), repairs);
    const auto warnings = warnings_of(driver);
    fail_unless_equals_int(warnings.size(), warns);
    fail_unless(!warns || warnings[0].contains("other microphone is used") == repairs);
  }
}

}  // namespace dualmic::test
