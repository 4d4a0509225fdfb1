// Formats, sample accuracy and bad signals.
#include <algorithm>
#include <limits>

#include "driver.h"

namespace dualmic::test {

constexpr float minus_100_db = 1e-5F;

TEST_ON_BOTH(every_format_and_layout_passes_the_primary_channel) {
  const Samples input = voice_in_noise(2000);
  guint count = 0;
  for (const GstAudioFormat* format = gst_audio_formats_raw(&count); count > 0; --count, ++format) {
    const GstAudioFormatInfo* info = gst_audio_format_get_info(*format);
    for (const int primary : {0, 1}) {
      Driver driver(method, "bypass=true primary-channel=" + std::to_string(primary),
                    {.samples = info->name, .planar = primary == 1});
      const float step = std::ldexp(1.0F, 1 - info->depth);
      fail_unless(largest_difference(driver.run(input, 333), channel_of(input, primary)) <
                      2 * step + 0.3F * minus_100_db,
                  "%s", info->name);
      fail_unless(driver.output_format.finfo == info && driver.output_format.channels == 1);
    }
  }
}

TEST_ON_BOTH(layout_and_channel_mask_do_not_change_the_output) {
  const Samples input = voice_in_noise(4000);
  const Samples expected = Driver(method).run(input);
  for (const char* mask : {", channel-mask=(bitmask)0", ", channel-mask=(bitmask)0x3",
                           ", channel-mask=(bitmask)0x30", ", channel-mask=(bitmask)0x7"}) {
    for (const bool planar : {false, true}) {
      fail_unless(Driver(method, "", {.planar = planar, .extra_fields = mask}).run(input) == expected);
    }
  }
}

TEST_ON_BOTH(up_to_eight_channels_at_8_to_192_khz_are_accepted) {
  const Driver driver(method);
  const auto accepts = [&](int channels, int rate) {
    const Owned<GstCaps> caps(gst_caps_from_string(Format{.rate = rate}.caps().c_str()));
    gst_caps_set_simple(caps.get(), "channels", G_TYPE_INT, channels, nullptr);
    return gst_pad_peer_query_accept_caps(driver.harness()->srcpad, caps.get()) != FALSE;
  };
  fail_unless(accepts(1, 8000) && accepts(2, 12345) && accepts(8, 192000));
  fail_if(accepts(9, 16000) || accepts(2, 7999) || accepts(2, 192001));
}

TEST_ON_BOTH(output_is_mono_unless_downstream_takes_only_stereo) {
  const Samples input = voice_in_noise(4000);
  const Samples mono = Driver(method, "", {}, "audio/x-raw, channels=2; audio/x-raw, channels=1").run(input);
  fail_unless_equals_uint64(mono.size(), 4000);
  const Samples stereo = Driver(method, "", {}, "audio/x-raw, channels=2").run(input);
  fail_unless(largest_difference(channel_of(stereo, 0), mono) < minus_100_db);
  fail_unless(channel_of(stereo, 0) == channel_of(stereo, 1));
}

TEST_ONCE(look_both_gives_front_left_and_rear_right) {
  const Samples front = voice_in_noise(16000);
  Samples rear = front;
  for (std::size_t i = 0; i < rear.size(); i += 2) {
    std::swap(rear[i], rear[i + 1]);
  }
  const auto left_over_right = [](const Samples& input) {
    const char* both = "look=both post-filter=none";
    const Samples stereo = Driver(Method::back_to_back, both, {}, "audio/x-raw, channels=2").run(input);
    Samples sum(stereo.size() / 2);
    std::array<double, 2> energy{};
    for (std::size_t i = 0; i < stereo.size(); ++i) {
      sum[i / 2] += stereo[i];
      energy.at(i % 2) += square(stereo[i]);
    }
    // Until the first whole frame, both channels pass the primary microphone.
    const Samples mono = Driver(Method::back_to_back, both).run(input);
    fail_unless(largest_difference(std::span(mono).subspan(512), std::span(sum).subspan(512)) < minus_100_db);
    return db_from_power(energy[0] / energy[1]);
  };
  fail_unless(left_over_right(front) > 6);
  fail_unless(left_over_right(rear) < -6);
}

TEST_ON_BOTH(integers_are_rounded_and_saturate) {
  // Removing a DC offset pushes the peaks on the other side past full scale. Equal channels form no beam.
  const Samples sound = voice_in_noise(32000);
  Samples input = sound;
  for (std::size_t i = 0; i < input.size(); ++i) {
    const float peak = i / 2 % 200 == 0 ? -1 : 0.5F + sound[i / 2 * 2];
    input[i] = std::round(peak * (i < input.size() / 2 ? 32767 : -32767)) / 32768;
  }
  const char* gentle = "post-filter=none max-attenuation=0";
  Samples exact = Driver(method, gentle).run(input);
  fail_unless(std::ranges::min(exact) < -1 && std::ranges::max(exact) > 1);
  for (const char* format : {"S16LE", "S24LE", "S32LE"}) {
    const int depth = gst_audio_format_get_info(gst_audio_format_from_string(format))->depth;
    const float step = std::ldexp(1.0F, 1 - std::min(depth, 24));
    Samples limited = exact;
    for (float& sample : limited) {
      sample = std::clamp(sample, -1.0F, 1 - step);
    }
    // GstAudio's conversion back to floats is itself off by up to 2^-23.
    const float error = largest_difference(Driver(method, gentle, {.samples = format}).run(input), limited);
    fail_unless(error <= step / 2 + 0x1p-23F, "%s is off by %g steps", format, error / step);
  }
}

TEST_ON_BOTH(malformed_buffers_give_an_error_on_the_bus) {
  const auto error_for = [&](bool planar, const auto& spoil) {
    Driver driver(method, "", {.planar = planar});
    GstBuffer* buffer = driver.buffer(voice_in_noise(100));
    spoil(buffer);
    fail_unless_equals_int(driver.push(buffer), GST_FLOW_ERROR);
    const auto errors = driver.messages(GST_MESSAGE_ERROR);
    fail_unless_equals_uint64(errors.size(), 1);
    return text_of(errors[0].get());
  };
  const auto shorten = [](GstBuffer* buffer) { gst_buffer_set_size(buffer, 796); };
  const auto strip = [](GstBuffer* buffer) {
    gst_buffer_remove_meta(buffer, &gst_buffer_get_audio_meta(buffer)->meta);
  };
  fail_unless(error_for(false, shorten).contains("part of a frame"));
  fail_unless(error_for(true, shorten).contains("smaller"));
  fail_unless(error_for(true, strip).contains("no GstAudioMeta"));
}

TEST_ON_BOTH(frame_sizes_are_fast_ones) {
  for (const auto& [rate, size] : {std::pair{8000, 200}, {16000, 400}, {44100, 1120}, {192000, 4800}}) {
    fail_unless_equals_uint64(Driver(method, "frame-duration=0.025 overlap=0.75", {.rate = rate}).delay(),
                              size - 1);
  }
}

TEST_ON_BOTH(a_run_of_any_length_comes_out_whole) {
  for (const int rate : {8000, 44100}) {
    Driver driver(method, "bypass=true", {.rate = rate});
    const std::size_t delay = driver.delay();
    for (const std::size_t frames : {1UL, 2UL, delay / 2, delay - 1, delay, delay + 1, 3 * delay + 7}) {
      const Samples input = voice_in_noise(frames, rate, static_cast<int>(frames));
      driver.samples.clear();
      fail_unless(largest_difference(driver.run(input), channel_of(input, 0)) < 0.3F * minus_100_db);
    }
  }
}

TEST_ON_BOTH(output_is_the_librarys_however_the_input_is_cut) {
  const Samples input = voice_in_noise(6000);
  Enhancer enhancer(Settings::defaults(method), {}, 16000);
  const Samples expected = enhanced(enhancer, input);
  for (const std::size_t frames : {1, 32, 160, 255, 256, 257, 6000}) {
    fail_unless(Driver(method).run(input, frames) == expected, "in buffers of %zu", frames);
  }
}

TEST_ON_BOTH(each_buffer_gives_one_of_its_length_and_empty_ones_give_none) {
  Driver driver(method);
  driver.feed(voice_in_noise(driver.delay()));
  fail_unless(driver.outputs.empty());
  for (const std::size_t frames : {1, 7, 480, 3000}) {
    const std::size_t before = driver.outputs.size();
    fail_unless_equals_int(driver.push(gst_buffer_new()), GST_FLOW_OK);
    driver.feed(voice_in_noise(frames), frames);
    fail_unless_equals_uint64(driver.outputs.size(), before + 1);
    fail_unless_equals_uint64(driver.outputs.back().frames, frames);
  }
}

TEST_ON_BOTH(input_is_not_clipped_written_or_kept) {
  Driver driver(method);
  driver.send_segment(GST_SECOND);
  const Samples input = voice_in_noise(1000);
  GstBuffer* buffer = driver.buffer(input);
  GstMemory* memory = gst_buffer_get_memory(buffer, 0);
  fail_unless_equals_int(driver.push(buffer), GST_FLOW_OK);
  ASSERT_MINI_OBJECT_REFCOUNT(memory, "the input", 1);
  const Owned<GstBuffer> after(gst_buffer_new());
  gst_buffer_append_memory(after.get(), memory);
  fail_unless_equals_int(gst_buffer_memcmp(after.get(), 0, input.data(), input.size() * sizeof(float)), 0);
  fail_unless_equals_uint64(driver.run({}).size(), 1000);
}

TEST_ON_BOTH(bad_samples_count_as_zero_and_warn_once_a_stream) {
  const auto spoiled = [](float bad) {
    Samples input = voice_in_noise(8000);
    input[4001] = input[9000] = bad;
    return input;
  };
  const Samples expected = Driver(method).run(spoiled(NAN));
  fail_unless(std::ranges::all_of(expected, [](float sample) { return std::abs(sample) < 1; }));
  for (const float bad : {INFINITY, -INFINITY, 1e20F, std::numeric_limits<float>::max()}) {
    Driver driver(method);
    fail_unless(driver.run(spoiled(bad)) == expected);
    driver.flush();
    driver.run(spoiled(bad));
    fail_unless_equals_uint64(driver.messages(GST_MESSAGE_WARNING).size(), 1);
    driver.send(gst_event_new_stream_start("another"));
    driver.run(spoiled(bad));
    fail_unless_equals_uint64(driver.messages(GST_MESSAGE_WARNING).size(), 1);
  }
  fail_unless(largest_difference(Driver(method, "bypass=true").run(spoiled(NAN)), channel_of(spoiled(0), 0)) <
              minus_100_db);
}

TEST_ON_BOTH(silence_gives_zeros_and_teaches_nothing) {
  const Samples voice = voice_in_noise(8192);
  const auto after_silence = [&](std::size_t frames) {
    const Samples output = Driver(method).run(joined({voice, Samples(2 * frames), voice}), 4096);
    fail_unless(std::all_of(output.begin() + 8192 + 1024, output.end() - 8192 - 1024,
                            [](float sample) { return sample == 0; }));
    return Samples(output.end() - 8192, output.end());
  };
  fail_unless(after_silence(4096) == after_silence(100UL * 4096));
}

TEST_ON_BOTH(a_microphone_that_dies_gives_one_warning) {
  Samples input = voice_in_noise(96000);
  Driver driver(method);
  driver.feed(input, 1600);
  fail_unless(driver.messages(GST_MESSAGE_WARNING).empty());
  for (std::size_t i = 0; i < input.size(); i += 2) {
    input[i] = 0;
  }
  const Samples& output = driver.run(input, 1600);
  const auto warnings = driver.messages(GST_MESSAGE_WARNING);
  fail_unless_equals_uint64(warnings.size(), 1);
  fail_unless((text_of(warnings[0].get()) == faults::Fault{faults::FaultKind::dead, 0, true}.text()));
  // The other microphone has taken over.
  fail_unless(*std::max_element(output.end() - 16000, output.end()) > 0.03F);
}

}  // namespace dualmic::test
