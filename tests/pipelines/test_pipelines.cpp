// The elements in whole pipelines, on real speech.
#include <gst/app/gstappsink.h>

#include "support/spoken_scene.h"
#include "support/whole_scene.h"
#include "tool/user.h"
#include "tools/cli/media/audio_file.h"
// Last, for its macros.
#include "driver.h"

namespace dualmic::test {
namespace {

// A pipeline with the element under test in place of ELEMENT.
class Launched {
public:
  Launched(Method method, std::string description) {
    constexpr std::string_view placeholder = "ELEMENT";
    description.replace(description.find(placeholder), placeholder.size(), method_name(method));
    pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(description.c_str(), nullptr))));
  }
  ~Launched() { gst_element_set_state(get(), GST_STATE_NULL); }
  Launched(const Launched&) = delete;
  Launched& operator=(const Launched&) = delete;

  GstElement* get() const { return pipeline_.get(); }
  // Returns the EOS or the first error.
  Owned<GstMessage> play_to_end() const {
    gst_element_set_state(get(), GST_STATE_PLAYING);
    const auto ends = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    return Owned<GstMessage>(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(get()), GST_CLOCK_TIME_NONE, ends));
  }
  bool succeeds() const { return GST_MESSAGE_TYPE(play_to_end().get()) == GST_MESSAGE_EOS; }

private:
  Owned<GstElement> pipeline_;
};

}  // namespace

TEST_ON_BOTH(a_file_comes_out_cleaner_and_as_long_at_any_rate) {
  const Workspace workspace;
  for (const int rate : {8000, 44100, 48000, 96000}) {
    // With no room, because SI-SDR would count the reverberation that a beam removes as distortion.
    const offline::Scene scene = spoken_scene(method, rate, 3, 0, 0);
    const offline::Stereo mixture = scene.mixture();
    save_wav("in.wav", mixture);
    const offline::Mono speech = scene.speech.channel(0);
    for (const auto& [properties, least_gain] : {std::pair{"", 3}, {"post-filter=omlsa", 3}}) {
      fail_unless(Launched(method, std::string("filesrc location=in.wav ! decodebin ! ELEMENT ") +
                                       properties + " ! wavenc ! filesink location=out.wav")
                      .succeeds());
      const tool::MonoRecording output = tool::read_mono("out.wav");
      fail_unless(output.rate == rate && output.samples.size() == mixture.frames());
      const double gain =
          offline::si_sdr(speech, output.samples) - offline::si_sdr(speech, mixture.channel(0));
      fail_unless(gain > least_gain, "%.1f dB at %d Hz %s", gain, rate, properties);
    }
  }
}

TEST_ON_BOTH(a_seek_gives_what_a_new_element_would_from_there) {
  const Workspace workspace;
  const Samples input = voice_in_noise(16000);
  save_wav("in.wav", input, 2, 16000);
  const Launched pipeline(method,
                          "filesrc location=in.wav ! wavparse ! ELEMENT ! appsink name=sink sync=false");
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
  fail_unless(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND / 2));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  const Owned<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "sink"));
  const Samples expected = Driver(method).run(std::span(input).subspan(16000));
  std::size_t frames = 0;
  while (GstSample* sample = gst_app_sink_pull_sample(GST_APP_SINK(sink.get()))) {
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), GST_FRAMES_TO_CLOCK_TIME(8000 + frames, 16000));
    const std::size_t size = gst_buffer_get_size(buffer);
    fail_unless(frames + size / sizeof(float) <= expected.size());
    fail_unless_equals_int(gst_buffer_memcmp(buffer, 0, &expected[frames], size), 0);
    frames += size / sizeof(float);
    gst_sample_unref(sample);
  }
  fail_unless_equals_uint64(frames, expected.size());
}

TEST_ON_BOTH(a_parser_downstream_does_not_pull_through_the_element) {
  const Workspace workspace;
  const Samples input = voice_in_noise(4000);
  save_text("in.raw", std::string(reinterpret_cast<const char*>(input.data()), input.size() * sizeof(float)));
  fail_unless(
      Launched(method,
               "filesrc location=in.raw ! " + Format().caps() +
                   " ! ELEMENT ! rawaudioparse use-sink-caps=true ! wavenc ! filesink location=out.wav")
          .succeeds());
  fail_unless(tool::read_mono("out.wav").samples == Driver(method).run(input));
}

TEST_ON_BOTH(a_live_pipeline_allows_for_the_latency) {
  const Launched pipeline(
      method,
      "audiotestsrc is-live=true wave=pink-noise samplesperbuffer=480 num-buffers=30 ! "
      "audio/x-raw, rate=48000, channels=2 ! ELEMENT ! fakesink name=sink sync=true processing-deadline=0");
  fail_unless(pipeline.succeeds());
  const Owned<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "sink"));
  fail_unless_equals_uint64(gst_base_sink_get_latency(GST_BASE_SINK(sink.get())),
                            10 * GST_MSECOND + Driver(method, "", {.rate = 48000}).latency());
}

TEST_ON_BOTH(any_channel_count_works_and_two_can_be_picked) {
  const Workspace workspace;
  const Samples stereo = voice_in_noise(4000);
  Samples four(2 * stereo.size());
  for (std::size_t i = 0; i < stereo.size(); ++i) {
    four[2 * i] = stereo[i];
  }
  save_wav("four.wav", four, 4, 16000);
  save_wav("one.wav", stereo, 1, 16000);
  fail_unless(Launched(method, "filesrc location=one.wav ! wavparse ! ELEMENT ! fakesink").succeeds());
  fail_if(Launched(method, "filesrc location=one.wav ! wavparse ! ELEMENT input-channels=0,2 ! fakesink")
              .succeeds());
  fail_if(Launched(method, "filesrc location=four.wav ! wavparse ! ELEMENT input-channels=1,1 ! fakesink")
              .succeeds());
  for (const char* converter : {"", "audioconvert !"}) {
    fail_unless(Launched(method, std::string("filesrc location=four.wav ! wavparse ! ") + converter +
                                     " ELEMENT input-channels=0,2 ! wavenc ! filesink location=out.wav")
                    .succeeds());
    fail_unless(tool::read_mono("out.wav").samples == Driver(method).run(stereo));
  }
  fail_unless(
      Launched(method,
               "filesrc location=four.wav ! decodebin ! "
               "audioconvert mix-matrix=\"<<(float)1,(float)0,(float)0,(float)0>,"
               "<(float)0,(float)0,(float)1,(float)0>>\" ! ELEMENT ! wavenc ! filesink location=out.wav")
          .succeeds());
  fail_unless(largest_difference(tool::read_mono("out.wav").samples, Driver(method).run(stereo)) < 1e-6F);
}

// gst-launch sets properties before the element has a bus.
TEST_ONCE(an_aim_that_cannot_work_is_told_in_a_real_pipeline) {
  const auto warning = [](const std::string& spacing) {
    const Launched pipeline(Method::mvdr,
                            "audiotestsrc num-buffers=2 ! ELEMENT direction=0 " + spacing + " ! fakesink");
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    const Owned<GstMessage> first(
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
                                   static_cast<GstMessageType>(GST_MESSAGE_WARNING | GST_MESSAGE_EOS)));
    return GST_MESSAGE_TYPE(first.get()) == GST_MESSAGE_WARNING ? text_of(first.get()) : "";
  };
  fail_unless(warning("mic-spacing=0").starts_with("direction has no effect"));
  fail_unless(warning("mic-spacing=0.1").empty());
}

TEST_ON_BOTH(messages_follow_the_speech_and_the_snr) {
  for (const char* post_filter : {"none", "omlsa", "learned"}) {
    for (const double snr : {0, 10}) {
      offline::Scene scene = spoken_scene(method, 16000, 7, snr);
      // Three seconds to settle, two of speech, and two without.
      std::fill(scene.speech.samples.begin() + 2L * 5 * 16000, scene.speech.samples.end(), 0);
      Driver driver(method, std::string("post-messages=true interval=1000000000 post-filter=") + post_filter);
      driver.run(scene.mixture().samples, 4000);
      const auto messages = driver.messages(GST_MESSAGE_ELEMENT);
      const auto energy_in = [](const offline::Stereo& part, std::size_t second) {
        return offline::energy(std::span<const float>(part.channel(0)).subspan(second * 16000, 16000));
      };
      const double first_error = number_in(messages.at(0), "snr") -
                                 db_from_power(energy_in(scene.speech, 0) / energy_in(scene.noise, 0));
      fail_unless(std::abs(first_error) < 4, "the first is %.1f dB off with %s", first_error, post_filter);
      for (const std::size_t second : {3, 4}) {
        const double truth = db_from_power(energy_in(scene.speech, second) / energy_in(scene.noise, second));
        const double reported = number_in(messages.at(second), "snr");
        fail_unless(std::abs(reported - truth) < 3, "%.1f dB for %.1f with %s", reported, truth, post_filter);
        fail_unless(snr == 0 || number_in(messages.at(second), "speech-presence") > 0.5);
      }
      fail_unless(number_in(messages.at(6), "speech-presence") < 0.1 &&
                  number_in(messages.at(6), "snr") < -10);
    }
  }
}

}  // namespace dualmic::test
