// Timestamps, latency, metas, and what each kind of break does.
#include "driver.h"
#include "timeline.h"

namespace dualmic::test {
namespace {

constexpr GstClockTime frame_time = GST_SECOND / 16000;

// The first frame of each output buffer that is marked DISCONT.
std::vector<std::size_t> run_starts(const Driver& driver) {
  std::vector<std::size_t> starts;
  for (const auto& output : driver.outputs) {
    if (GST_BUFFER_IS_DISCONT(output.buffer.get())) {
      starts.push_back(output.start);
    }
  }
  return starts;
}

using Break = std::function<void(Driver&)>;

// Two halves of a recording, and what the library makes of them.
struct Halves {
  explicit Halves(Method method) : enhancer(Settings::defaults(method), {}, 16000) {}

  static constexpr std::size_t frames = 8100;
  Samples first = voice_in_noise(frames);
  Samples second = voice_in_noise(frames, 16000, 2);
  Enhancer enhancer;
  Samples first_alone = enhanced(enhancer, first);
  Samples second_after_first = enhanced(enhancer, second);
  Samples second_alone = (enhancer.reset(), enhanced(enhancer, second));
};

}  // namespace

TEST_ONCE(timeline_does_not_drift_in_a_week_without_timestamps) {
  gst::Timeline timeline;
  timeline.set_rate(44100);
  timeline.restart_at(0);
  const Owned<GstBuffer> input(gst_buffer_new());
  const Owned<GstBuffer> output(gst_buffer_new());
  constexpr std::uint64_t frames = 44100UL * 60 + 1;
  GstClockTime end = 0;
  for (std::uint64_t i = 0; i < 7UL * 24 * 60; ++i) {
    timeline.add_input(input.get(), frames);
    timeline.stamp_output(output.get(), frames);
    fail_unless_equals_uint64(GST_BUFFER_PTS(output.get()), end);
    end += GST_BUFFER_DURATION(output.get());
  }
  fail_unless_equals_uint64(end, gst_util_uint64_scale_round(7UL * 24 * 60 * frames, GST_SECOND, 44100));
}

TEST_ON_BOTH(drift_and_offsets_pass_through) {
  Driver driver(method);
  const Samples block = voice_in_noise(160);
  constexpr GstClockTime period = 10 * GST_MSECOND + 300 * GST_USECOND;
  for (guint64 i = 0; i < 200; ++i) {
    driver.clock = GST_SECOND + i * period;
    GstBuffer* buffer = driver.buffer(block);
    GST_BUFFER_OFFSET(buffer) = 5000 + i * 170;
    driver.push(buffer);
  }
  driver.run({});
  for (const auto& [buffer, start, frames] : driver.outputs) {
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer.get()),
                              GST_SECOND + start / 160 * period + start % 160 * frame_time);
    fail_unless_equals_uint64(GST_BUFFER_DURATION(buffer.get()), frames * frame_time);
    fail_unless_equals_uint64(GST_BUFFER_OFFSET(buffer.get()), 5000 + start / 160 * 170 + start % 160);
    fail_unless_equals_uint64(GST_BUFFER_OFFSET_END(buffer.get()), GST_BUFFER_OFFSET(buffer.get()) + frames);
  }
  fail_unless(run_starts(driver) == std::vector<std::size_t>{0});
}

TEST_ON_BOTH(jitter_neither_ends_a_run_nor_turns_time_back) {
  Driver driver(method);
  const Samples block = voice_in_noise(160);
  for (guint64 i = 0; i < 50; ++i) {
    driver.clock = (i + (i % 2) * 4) * 10 * GST_MSECOND;
    driver.feed(block);
  }
  fail_unless(run_starts(driver) == std::vector<std::size_t>{0});
  GstClockTime last = 0;
  for (const auto& output : driver.outputs) {
    fail_unless(GST_BUFFER_PTS(output.buffer.get()) >= last);
    last = GST_BUFFER_PTS(output.buffer.get());
  }
}

TEST_ON_BOTH(missing_timestamps_are_extrapolated_or_left_out) {
  Driver driver(method);
  const Samples input = voice_in_noise(1600);
  driver.clock = GST_CLOCK_TIME_NONE;
  driver.feed(input);
  driver.clock = GST_SECOND;
  driver.feed(input);
  driver.clock = GST_CLOCK_TIME_NONE;
  driver.run(input);
  for (const auto& [buffer, start, frames] : driver.outputs) {
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer.get()),
                              start < 1600 ? GST_CLOCK_TIME_NONE : GST_SECOND + (start - 1600) * frame_time);
    fail_if(GST_BUFFER_OFFSET_IS_VALID(buffer.get()));
  }
  fail_unless(run_starts(driver) == std::vector<std::size_t>{0});
}

TEST_ON_BOTH(latency_is_the_real_delay_and_is_announced_when_it_changes) {
  Driver driver(method);
  fail_unless_equals_uint64(driver.messages(GST_MESSAGE_LATENCY).size(), 1);
  const GstClockTime own = driver.latency();
  driver.feed(voice_in_noise(2000));
  fail_unless_equals_uint64(own, (2000 - driver.frames_out()) * frame_time);
  fail_unless(own <= 32 * GST_MSECOND);

  driver.set("bypass", "true");
  driver.set("post-filter", "none");
  driver.set("frame-duration", "0.016");
  driver.set_format({.samples = "S16LE"});
  driver.feed(voice_in_noise(2000));
  gst_harness_set_upstream_latency(driver.harness(), GST_SECOND);
  fail_unless_equals_uint64(driver.latency(), GST_SECOND + own);
  fail_unless(driver.messages(GST_MESSAGE_LATENCY).empty());
  driver.set_format({.rate = 44100});
  fail_unless_equals_uint64(driver.messages(GST_MESSAGE_LATENCY).size(), 1);
}

TEST_ON_BOTH(events_that_end_a_run_follow_its_tail_and_keep_what_was_learned) {
  const Halves halves(method);
  fail_if(halves.second_after_first == halves.second_alone);
  GstSegment other;
  gst_segment_init(&other, GST_FORMAT_TIME);
  other.base = GST_SECOND;
  for (GstEvent* event :
       {gst_event_new_eos(), gst_event_new_segment_done(GST_FORMAT_TIME, 0),
        gst_event_new_stream_group_done(1), gst_event_new_gap(Halves::frames * frame_time, GST_MSECOND),
        gst_event_new_segment(&other)}) {
    const GstEventType type = GST_EVENT_TYPE(event);
    Driver driver(method);
    driver.send(gst_event_new_stream_start("same"));
    driver.feed(halves.first);
    driver.send(event);
    fail_unless(driver.last_event == type && driver.frames_before_last_event == Halves::frames);
    driver.send(gst_event_new_stream_start("same"));
    fail_unless(driver.run(halves.second) == joined({halves.first_alone, halves.second_after_first}), "%s",
                gst_event_type_get_name(type));
    fail_unless((run_starts(driver) == std::vector<std::size_t>{0, Halves::frames}));
  }
}

TEST_ON_BOTH(a_discont_or_a_jump_in_time_ends_the_run) {
  const Halves halves(method);
  for (const GstClockTimeDiff jump : {0L, 40 * GST_MSECOND + 1, -40 * GST_MSECOND - 1}) {
    Driver driver(method);
    driver.feed(halves.first);
    const GstClockTime resumed = driver.clock += jump;
    GstBuffer* buffer = driver.buffer(std::span(halves.second).first(20));
    GST_BUFFER_FLAG_SET(buffer, jump == 0 ? GST_BUFFER_FLAG_DISCONT : 0);
    driver.push(buffer);
    fail_unless(driver.run(std::span(halves.second).subspan(20)) ==
                joined({halves.first_alone, halves.second_after_first}));
    fail_unless((run_starts(driver) == std::vector<std::size_t>{0, Halves::frames}));
    for (const auto& [output, start, frames] : driver.outputs) {
      fail_unless_equals_uint64(
          GST_BUFFER_PTS(output.get()),
          start < Halves::frames ? start * frame_time : resumed + (start - Halves::frames) * frame_time);
    }
  }
}

TEST_ON_BOTH(a_flush_or_ready_discards_and_forgets) {
  const Halves halves(method);
  const Break ready = [](Driver& driver) {
    gst_element_set_state(driver.element(), GST_STATE_READY);
    gst_harness_play(driver.harness());
    driver.send(gst_event_new_stream_start("again"));
    driver.set_format({});
    driver.send_segment();
  };
  for (const Break& interrupt : {Break(&Driver::flush), ready}) {
    Driver driver(method);
    driver.feed(halves.first);
    const std::size_t before = driver.frames_out();
    interrupt(driver);
    driver.samples.erase(driver.samples.begin(), driver.samples.begin() + static_cast<long>(before));
    fail_unless(driver.run(halves.second) == halves.second_alone);
    fail_unless((run_starts(driver) == std::vector<std::size_t>{0, before}));
  }
}

TEST_ON_BOTH(a_new_stream_or_rate_drains_and_forgets) {
  const Halves halves(method);
  Driver driver(method);
  driver.feed(halves.first);
  driver.send(gst_event_new_stream_start("another"));
  fail_unless_equals_uint64(driver.frames_before_last_event, Halves::frames);
  driver.feed(halves.second);
  driver.set_format({.rate = 48000});
  fail_unless(driver.last_event == GST_EVENT_CAPS && driver.frames_before_last_event == 2 * Halves::frames);
  const Samples fast = Driver(method, "", {.rate = 48000}).run(halves.first);
  fail_unless(driver.run(halves.first) == joined({halves.first_alone, halves.second_alone, fast}));
  fail_unless((run_starts(driver) == std::vector<std::size_t>{0, Halves::frames, 2 * Halves::frames}));
}

TEST_ON_BOTH(other_changes_are_seamless) {
  const Halves halves(method);
  const Samples expected = Driver(method).run(joined({halves.first, halves.second}));
  const std::array<Break, 4> changes{
      [](Driver& driver) { driver.set_format({.samples = "F64BE", .planar = true}); },
      [](Driver& driver) { driver.send_segment(); },
      [](Driver& driver) { driver.send(gst_event_new_tag(gst_tag_list_new_empty())); },
      [](Driver& driver) {
        gst_element_set_state(driver.element(), GST_STATE_PAUSED);
        gst_harness_play(driver.harness());
      }};
  for (const Break& change : changes) {
    Driver driver(method);
    driver.feed(halves.first);
    change(driver);
    fail_unless(driver.run(halves.second) == expected);
    fail_unless(run_starts(driver) == std::vector<std::size_t>{0});
  }

  Driver driver(method);
  driver.feed(halves.first);
  const Samples mono = std::exchange(driver.samples, {});
  gst_harness_set_sink_caps_str(driver.harness(), "audio/x-raw, channels=2");
  fail_unless(joined({mono, channel_of(driver.run(halves.second), 0)}) == expected);
  fail_unless(run_starts(driver) == std::vector<std::size_t>{0});
}

TEST_ON_BOTH(padding_teaches_nothing) {
  const Halves halves(method);
  Driver driver(method);
  driver.run(halves.first);
  for (int i = 0; i < 20; ++i) {
    driver.run(voice_in_noise(50, 16000, i));
  }
  driver.samples.clear();
  fail_unless(driver.run(halves.second) == halves.second_after_first);
}

TEST_ON_BOTH(a_gap_buffer_counts_as_zeros) {
  const Samples voice = voice_in_noise(2000);
  Driver driver(method);
  driver.feed(voice);
  GstBuffer* gap = driver.buffer(voice);
  GST_BUFFER_FLAG_SET(gap, GST_BUFFER_FLAG_GAP);
  driver.push(gap);
  fail_if(GST_BUFFER_FLAG_IS_SET(driver.outputs.back().buffer.get(), GST_BUFFER_FLAG_GAP));
  fail_unless(driver.run(voice) == Driver(method).run(joined({voice, Samples(voice.size()), voice})));
  fail_unless(run_starts(driver) == std::vector<std::size_t>{0});
}

TEST_ON_BOTH(reverse_playback_passes_the_primary_channel) {
  Driver driver(method, "primary-channel=1");
  driver.send_segment(0, -1);
  Samples input = voice_in_noise(300);
  input[7] = NAN;
  for (const GstClockTime time : {2 * 300 * frame_time, 300 * frame_time, 0UL}) {
    driver.clock = time;
    driver.feed(input, 300);
    fail_unless_equals_uint64(GST_BUFFER_PTS(driver.outputs.back().buffer.get()), time);
  }
  input[7] = 0;
  fail_unless(driver.samples == channel_of(joined({input, input, input}), 1));
}

TEST_ON_BOTH(qos_drops_nothing) {
  Driver driver(method, "qos=true");
  fail_unless(gst_harness_push_upstream_event(
      driver.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 10 * GST_SECOND, 0)));
  fail_unless_equals_uint64(driver.run(voice_in_noise(2000)).size(), 2000);
}

TEST_ON_BOTH(flow_results_reach_upstream_and_a_failed_drain_lets_its_event_pass) {
  const Samples input = voice_in_noise(1000);
  for (const GstFlowReturn result : {GST_FLOW_NOT_LINKED, GST_FLOW_FLUSHING, GST_FLOW_EOS, GST_FLOW_ERROR}) {
    Driver driver(method);
    driver.on_output = [result] { return result; };
    fail_unless_equals_int(driver.push(driver.buffer(input)), result);
    driver.clock += GST_SECOND;
    fail_unless_equals_int(driver.push(driver.buffer(std::span(input).first(2))), result);
    driver.push(driver.buffer(input));
    driver.send(gst_event_new_eos());
    fail_unless(driver.last_event == GST_EVENT_EOS);
  }
}

TEST_ON_BOTH(reference_times_advance_and_other_metas_are_copied_once) {
  const gchar* audio[] = {GST_META_TAG_AUDIO_STR, nullptr};
  const gchar* layout[] = {GST_META_TAG_AUDIO_STR, GST_META_TAG_AUDIO_CHANNELS_STR, nullptr};
  static const GType audio_api = gst_meta_register_custom("Audio", audio, nullptr, nullptr, nullptr)->api;
  static const GType layout_api = gst_meta_register_custom("Layout", layout, nullptr, nullptr, nullptr)->api;
  const Owned<GstCaps> ntp(gst_caps_new_empty_simple("timestamp/x-ntp"));
  constexpr GstClockTime epoch = 1000 * GST_SECOND;

  Driver driver(method, "", {.planar = true});
  for (guint8 i = 0; i < 30; ++i) {
    GstBuffer* buffer = driver.buffer(voice_in_noise(i % 3 == 0 ? 400 : 20));
    gst_buffer_add_reference_timestamp_meta(buffer, ntp.get(), epoch + GST_BUFFER_PTS(buffer),
                                            GST_CLOCK_TIME_NONE);
    gst_buffer_add_audio_level_meta(buffer, i, TRUE);
    gst_buffer_add_custom_meta(buffer, "Audio");
    gst_buffer_add_custom_meta(buffer, "Layout");
    driver.push(buffer);
  }
  driver.run({});
  guint untagged = 0;
  guint tagged = 0;
  for (const auto& output : driver.outputs) {
    GstBuffer* buffer = output.buffer.get();
    fail_unless_equals_int(gst_buffer_get_n_meta(buffer, GST_REFERENCE_TIMESTAMP_META_API_TYPE), 1);
    fail_unless_equals_uint64(gst_buffer_get_reference_timestamp_meta(buffer, ntp.get())->timestamp,
                              epoch + GST_BUFFER_PTS(buffer));
    fail_if(gst_buffer_get_meta(buffer, layout_api) != nullptr ||
            gst_buffer_get_audio_meta(buffer) != nullptr);
    untagged += gst_buffer_get_n_meta(buffer, GST_AUDIO_LEVEL_META_API_TYPE);
    tagged += gst_buffer_get_n_meta(buffer, audio_api);
  }
  fail_unless_equals_int(untagged, 30);
  fail_unless_equals_int(tagged, 30);
}

}  // namespace dualmic::test
