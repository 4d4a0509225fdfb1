// Files that were cut short, damaged or joined, or whose clock was off: the sound stays whole and in time.
#include <cmath>
#include <numbers>

#include "click_recording.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"

namespace dualmic::test {
namespace {

void a_stale_wav_header_loses_nothing() {
  const Source source;
  for (const std::uint32_t size : {0U, 19'200U, 0x7FFFFFFFU, 0xFFFFFFFFU}) {
    std::string bytes = contents("in.wav");
    const auto put = [&](std::size_t at, std::uint32_t value) {
      bytes.replace(at, 4, reinterpret_cast<const char*>(&value), 4);
    };
    const std::size_t data = bytes.find("data");
    put(4, size > 0x10000 ? size : size + data);
    put(data + 4, size);
    save_text("stale.wav", bytes);
    g_assert_true(pass("stale.wav", "out.wav").empty());
    expect_whole("out.wav");
  }
  save_text("piped.wav", ffmpeg("-i in.wav -rf64 always -f wav -"));
  pass("piped.wav", "out.wav");
  expect_whole("out.wav");
}

void tags_after_the_sound_are_not_sound_or_damage() {
  const Source source;
  ffmpeg("-i in.wav in.flac");
  for (const std::string ending : {"wav", "flac"}) {
    save_text("tagged." + ending, contents("in." + ending) + "TAG" + std::string(125, ' '));
    g_assert_true(pass("tagged." + ending, "out.wav").empty());
    expect_whole("out.wav");
  }
  save_text("cover.wav", contents("in.wav") + "ID3" + std::string(5000, 'x'));
  pass("cover.wav", "out.wav");
  expect_whole("out.wav");
}

void what_is_left_of_a_cut_recording_is_cleaned() {
  const Source source;
  ffmpeg("-i in.wav in.flac in.aiff -c:a flac in.mka -c:a alac -movflags faststart in.m4a");
  for (const std::string ending : {"wav", "flac", "aiff", "mka", "m4a"}) {
    const std::string whole = contents("in." + ending);
    save_text("cut." + ending, whole.substr(0, whole.size() * 3 / 4));
    g_assert_nonnull(g_strrstr(pass("cut." + ending, "out.wav").c_str(), "it was cut short"));
    const Sound sound("out.wav");
    g_assert_cmpfloat_with_epsilon(sound.seconds, 3, 0.15);
    g_assert_cmpfloat_with_epsilon(sound.click, click_seconds, 0.001);
  }
}

void a_lost_packet_is_filled() {
  const Source source;
  for (const std::string codec : {"aac", "ac3", "mp2"}) {
    ffmpeg("-i in.wav -c:a " + codec + " whole.mka");
    ffmpeg("-i whole.mka -c copy -bsf:a noise=drop=eq(n\\,30) lossy.mka");
    pass("whole.mka", "whole.wav");
    pass("lossy.mka", "lossy.wav");
    g_assert_cmpfloat_with_epsilon(Sound("lossy.wav").click, Sound("whole.wav").click, 0.001);
  }
}

void stray_timestamps_do_not_move_the_sound() {
  const Source source;
  for (const std::string ending : {"mkv", "ts"}) {
    ffmpeg("-i in.mp4 -c:v copy -c:a mp2 whole." + ending);
    pass("whole." + ending, "whole.wav");
    std::string bytes = contents("whole." + ending);
    if (ending == "ts") {  // one stamp in the sound's tenth packet gains 2.9 s
      std::size_t at = 0;
      for (int packet = 0; packet < 10; ++packet) {
        at = bytes.find(std::string("\0\0\1\xc0", 4), at + 1);
      }
      bytes.at(at + 11) = static_cast<char>(bytes.at(at + 11) + 16);
    } else {  // and here a block of sound gains 3 s
      std::size_t at = bytes.size() / 4;
      while (bytes.at(at) != '\x82' || bytes.compare(at + 3, 3, "\x80\xff\xfd") != 0) {
        ++at;
      }
      bytes.at(at + 1) = static_cast<char>(bytes.at(at + 1) + 12);
    }
    save_text("stray." + ending, bytes);
    pass("stray." + ending, "stray.wav");
    g_assert_true(contents("stray.wav") == contents("whole.wav"));
  }
}

void damage_in_a_video_is_passed_over_and_told() {
  const Source source;
  ffmpeg("-i in.mp4 -c copy in.ts -c copy in.mkv -c:v copy -c:a mp2 other.ts");
  std::string bytes = contents("in.ts");
  save_text("hole.ts", bytes.insert(bytes.size() / 188 / 4 * 188, 300'000, '\0'));
  g_assert_nonnull(g_strrstr(pass("hole.ts", "out.wav").c_str(), "damaged"));
  g_assert_cmpfloat_with_epsilon(Sound("out.wav").click, Sound("in.ts").click, 0.001);
  save_text("cut.mkv", contents("in.mkv").substr(0, contents("in.mkv").size() / 2));
  g_assert_nonnull(g_strrstr(pass("cut.mkv", "out.mkv").c_str(), "it was cut short"));
  save_text("joined.ts", contents("in.ts") + contents("other.ts"));
  g_assert_true(!pass("joined.ts", "out.wav").empty() || Sound("out.wav").seconds > 8);
}

// A tone, and a click after 100 s, from a sound card whose clock is off.
void drift_is_taken_up_without_a_cut() {
  const Workspace workspace;
  for (const auto& [ppm, jitter] : {std::pair{200.0, 0.0}, {-200.0, 0.0}, {200.0, 0.002}}) {
    ffmpeg(
        tool::formatted("-f lavfi -i aevalsrc=0.3*sin(2*PI*200*t)+0.6*eq(n\\,800010):s=8000:d=102:n=160 "
                        "-af asetpts=PTS*%.4f+%.3f*sin(2*N)/TB -c:a pcm_s16le drift.mka",
                        1 + ppm * 1e-6, jitter));
    pass("drift.mka", "out.wav");
    const offline::Mono sound = tool::read_mono("out.wav").samples;
    const auto click = std::ranges::max_element(sound) - sound.begin();
    g_assert_cmpfloat_with_epsilon(click / 8000.0, 100.00125 * (1 + ppm * 1e-6), 0.001);
    g_assert_cmpfloat_with_epsilon(sound.size() / 8000.0, 102 * (1 + ppm * 1e-6), 0.001);
    for (std::ptrdiff_t i = 2; i < click - 100; ++i) {
      const double predicted = 2 * std::cos(2 * std::numbers::pi * 200 / 8000) * sound[i - 1] - sound[i - 2];
      g_assert_cmpfloat_with_epsilon(sound[i], predicted, 0.005);
    }
  }
}

void a_change_of_format_keeps_the_time() {
  const Source source;
  ffmpeg("-i in.wav -t 1 -c:a mp2 first.mp2");
  ffmpeg("-ss 1 -i in.wav -af pan=mono|c0=c0 -ar 32000 -c:a mp2 second.mp2");
  save_text("joined.mp2", contents("first.mp2") + contents("second.mp2"));
  pass("joined.mp2", "out.wav");
  const Sound joined("out.wav");
  const Sound first("first.mp2");
  const Sound second("second.mp2");
  g_assert_cmpfloat_with_epsilon(joined.seconds, first.seconds + second.seconds, 0.002);
  g_assert_cmpfloat_with_epsilon(joined.click, first.seconds + second.click, 0.001);
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/files/stale-header", a_stale_wav_header_loses_nothing);
  g_test_add_func("/files/appended-tag", tags_after_the_sound_are_not_sound_or_damage);
  g_test_add_func("/files/cut-short", what_is_left_of_a_cut_recording_is_cleaned);
  g_test_add_func("/files/lost-packet", a_lost_packet_is_filled);
  g_test_add_func("/files/format-change", a_change_of_format_keeps_the_time);
  g_test_add_func("/files/drift", drift_is_taken_up_without_a_cut);
  g_test_add_func("/files/stray-stamps", stray_timestamps_do_not_move_the_sound);
  g_test_add_func("/files/damaged-video", damage_in_a_video_is_passed_over_and_told);
  return g_test_run();
}
