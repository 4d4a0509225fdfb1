// Runs each program of docs/examples, and measures what it made.
#include <gst/app/gstappsink.h>

#include <algorithm>
#include <cmath>

#include "owned.h"
#include "talk.h"

namespace dualmic::test {
namespace {

std::string program(const char* name) { return std::string(EXAMPLES_DIR "/") + name; }
std::string script(const char* name) { return std::string(SOURCE_ROOT "/docs/examples/") + name; }

template <class T>
void save_raw(const std::string& path, const std::vector<T>& values) {
  save_text(path, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

void expect_cleaner(const std::string& raw_file, const offline::Scene& scene) {
  const std::string bytes = contents(raw_file);
  const std::span output(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
  g_assert_cmpuint(output.size(), ==, scene.speech.frames());
  const Mono clean = scene.speech.channel(0);
  g_assert_cmpfloat(offline::si_sdr(clean, output), >,
                    offline::si_sdr(clean, scene.mixture().channel(0)) + 3);
}

void library_removes_noise() {
  const Workspace workspace;
  const offline::Scene scene = noisy_talk();
  save_raw("in.f32", scene.mixture().samples);
  succeed({"sh", "-c", R"("$0" 16000 laptop <in.f32 >out.f32)", program("library")});
  expect_cleaner("out.f32", scene);
  expect_refusal(Process({program("library"), "16000", "absent.profile"}).wait(), "absent.profile");
}

void embed_reads_messages_and_sets_properties() {
  const Workspace workspace;
  save_wav("it's ! noisy.wav", noisy_talk().mixture());
  const std::string log = succeed({program("embed"), "it's ! noisy.wav", "out.wav"}).out;
  for (const char* line : {"1.0 s: pause", "3.0 s: speech", "5.5 s: pause"}) {
    g_assert_nonnull(g_strrstr(log.c_str(), line));
  }
  const Mono output = tool::read_mono("out.wav").samples;
  g_assert_cmpfloat(level_db(between(output, 16000, 5.3, 6)), <, level_db(between(output, 16000, 1, 2)) - 8);
}

// Calls visit(seconds, values) for each buffer of one track of take.mp4, with the time that a player gives
// it.
template <class T, class Visit>
void for_each_buffer(const std::string& track, const Visit& visit) {
  const std::string description =
      "filesrc location=take.mp4 ! qtdemux ! " + track + " ! appsink name=out sync=0";
  gst_init(nullptr, nullptr);
  const gst::Owned<GstElement> pipeline(gst_parse_launch(description.c_str(), nullptr));
  const gst::Owned<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out"));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  while (g_autoptr(GstSample) sample =
             gst_app_sink_try_pull_sample(GST_APP_SINK(sink.get()), 30 * GST_SECOND)) {
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    std::vector<T> values(gst_buffer_get_size(buffer) / sizeof(T));
    gst_buffer_extract(buffer, 0, values.data(), values.size() * sizeof(T));
    const GstClockTime time =
        gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    visit(static_cast<double>(time) / GST_SECOND, values);
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
}

// The scene says the same in both halves of the take, and each half ends with a flash and a click from the
// side that is being recorded.
void video_turns_and_stays_in_sync() {
  constexpr int rate = 48000;
  constexpr int frame_rate = 25;
  constexpr int pixels = 64 * 48;
  const Workspace workspace;
  std::vector<unsigned char> pictures(4 * frame_rate * pixels);
  std::array sides{Mono(4 * rate), Mono(4 * rate)};
  for (const int half : {0, 1}) {
    const double flash = 2 * half + 1.8;
    say(sides[0], rate, 0, 2 * half + 0.1, 1.4);
    sides[half][std::lround((flash - offline::response_lead_seconds) * rate)] = 0.7F;
    std::fill_n(pictures.begin() + std::lround(flash * frame_rate) * pixels, pixels, 255);
  }
  Stereo sound = heard(sides[0], rate, Device::back_to_back(), {0, 1});
  sound.add(heard(sides[1], rate, Device::back_to_back(), {180, 1}));
  save_wav("sound.wav", sound);
  save_raw("pictures.gray", pictures);
  succeed({program("record-video"), "take.mp4", "4",
           "filesrc location=pictures.gray ! rawvideoparse format=gray8 width=64 height=48 framerate=25/1",
           "filesrc location=sound.wav ! wavparse"});

  std::vector<double> flashes;
  for_each_buffer<unsigned char>("avdec_h264", [&](double seconds, const auto& picture) {
    if (picture[0] > 128) {
      flashes.push_back(seconds);
    }
  });
  Mono recorded(5 * rate);
  for_each_buffer<float>("avdec_aac ! audioconvert ! audio/x-raw,format=F32LE,channels=1",
                         [&](double seconds, const auto& samples) {
                           std::ranges::copy(samples, recorded.begin() + std::lround(seconds * rate));
                         });
  g_assert_cmpuint(flashes.size(), ==, 2);
  for (const double flash : flashes) {
    const auto around = between(recorded, rate, flash - 0.1, flash + 0.1);
    const auto click = std::ranges::max_element(around, {}, square) - around.begin();
    const double late = static_cast<double>(click) / rate - 0.1;
    g_test_message("the click is %.3f ms after the flash", 1000 * late);
    g_assert_cmpfloat(std::abs(late), <, 0.001);
  }
  g_assert_cmpfloat(level_db(between(recorded, rate, 2.1, 3.5)), <,
                    level_db(between(recorded, rate, 0.1, 1.5)) - 6);
}

// The far end talks for five seconds, then the near end.
void call_cancels_the_echo() {
  constexpr int rate = 16000;
  const Workspace workspace;
  Mono far(8 * rate);
  Mono near(far.size());
  say(far, rate, 0, 0.2, 5);
  say(near, rate, 1, 5.6, 2.3);
  Stereo room = heard(near, rate, laptop, {90, 0.5});
  room.add(heard(far, rate, laptop, {80, 0.3}));
  save_wav("far.wav", far, 1, rate);
  save_wav("room.wav", room);
  // The pauses keep the microphone behind the loudspeaker, without waiting for real time.
  succeed({"env", "RECEIVE=filesrc location=far.wav ! wavparse",
           "SPEAKER=audio/x-raw,format=F32LE ! fakesink async=false",
           "MICROPHONE=filesrc location=room.wav ! wavparse ! audioconvert ! identity sleep-time=20000",
           "SEND=opusdec ! wavenc ! filesink location=sent.wav async=false", script("call"), "peer.invalid"});

  const Mono sent = tool::read_mono("sent.wav", rate).samples;
  const Mono microphone = room.channel(0);
  const auto gain_db = [&](double from, double to) {
    return level_db(between(sent, rate, from, to)) - level_db(between(microphone, rate, from, to));
  };
  g_test_message("echo %.1f dB, talker %.1f dB", gain_db(3, 5.2), gain_db(5.6, 7.9));
  g_assert_cmpfloat(gain_db(3, 5.2), <, -20);
  g_assert_cmpfloat(gain_db(5.6, 7.9), >, -4);
}

void python_feeds_a_recogniser() {
  const Workspace workspace;
  const offline::Scene scene = noisy_talk();
  save_wav("float.wav", scene.mixture());
  succeed({"ffmpeg", "-i", "float.wav", "it's noisy.wav"});
  g_setenv("DUALMIC_LIBRARY", BUILD_ROOT "/dsp/libdualmic.so", TRUE);
  succeed({"python3", script("recognise.py"), "it's noisy.wav", "dd", "of=out.f32"});
  expect_cleaner("out.f32", scene);
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/examples/library", library_removes_noise);
  g_test_add_func("/examples/embed", embed_reads_messages_and_sets_properties);
  g_test_add_func("/examples/record-video", video_turns_and_stays_in_sync);
  g_test_add_func("/examples/call", call_cancels_the_echo);
  g_test_add_func("/examples/recognise", python_feeds_a_recogniser);
  return g_test_run();
}
