// Files as recorders and editors really leave them. The ffmpeg program makes them, and reads the results.
#include <algorithm>
#include <chrono>
#include <filesystem>

#include "tools/cli/frame/text.h"
#include "user.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;

constexpr double rate = 48000;
constexpr double click_seconds = 2.5;

std::string output_of(const std::string& command) {
  const Outcome outcome = Process(tool::split(command, " ")).wait();
  if (outcome.status != 0) {
    g_error("%s: %s", command.c_str(), outcome.err.c_str());
  }
  return outcome.out;
}

std::string ffmpeg(const std::string& arguments) { return output_of("ffmpeg -v error -y " + arguments); }

std::string probe(const std::string& entries, const std::string& path) {
  return output_of("ffprobe -v error -of csv=p=0 -show_entries " + entries + " " + path);
}

// Four seconds of faint noise with one click, and a picture.
struct Source : Workspace {
  Source() {
    ffmpeg(
        "-f lavfi -i "
        "aevalsrc=0.9*between(n\\,120000\\,120003)+0.02*random(0)-0.01|0.02*random(1)-0.01:s=48000:d=4 "
        "in.wav");
    ffmpeg(
        "-f lavfi -i testsrc=s=176x144:r=25:d=4 -i in.wav -c:v libx264 -preset ultrafast -pix_fmt yuv420p "
        "in.mp4");
  }
};

struct Sound {
  explicit Sound(const std::string& path) {
    const std::string bytes = ffmpeg("-i " + path + " -map 0:a:0 -af pan=mono|c0=c0 -ar 48000 -f f32le -");
    const std::span samples(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
    seconds = static_cast<double>(samples.size()) / rate;
    click = static_cast<double>(std::ranges::max_element(samples) - samples.begin()) / rate;
  }

  double seconds, click;
};

// Returns the warnings.
std::string pass(const std::string& input, const std::string& output) {
  g_test_message("%s", input.c_str());
  const Outcome outcome = run_dualmic({"enhance", "-f", "--bypass=true", input, output});
  if (outcome.status != 0) {
    g_error("%s", outcome.err.c_str());
  }
  return outcome.err;
}

void expect_whole(const std::string& path, double spare_seconds = 0) {
  const Sound sound(path);
  g_assert_cmpfloat(sound.seconds, >=, 4);
  g_assert_cmpfloat(sound.seconds, <=, 4 + spare_seconds);
  g_assert_cmpfloat_with_epsilon(sound.click, click_seconds, 0.001);
}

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

void each_ending_keeps_its_codec() {
  const Source source;
  for (const auto& [name, options] : {std::pair<std::string, std::string>{"a.m4a", "-c:a alac"},
                                      {"a.mp4", "-c:a flac -strict -2"},
                                      {"a.oga", "-c:a flac"},
                                      {"a.aiff", "-c:a pcm_s24be"},
                                      {"a.caf", "-c:a alac"},
                                      {"a.w64", "-c:a pcm_s16le"},
                                      {"a.3gp", "-c:a aac"},
                                      {"a.webm", "-ar 16000"}}) {
    ffmpeg(tool::formatted("-i in.wav %s %s", options.c_str(), name.c_str()));
    g_assert_true(pass(name, "out." + name).empty());
    g_assert_true(probe("stream=codec_name", "out." + name) == probe("stream=codec_name", name));
    expect_whole("out." + name, 0.1);
  }
  ffmpeg("-i in.mp4 -c:v mpeg2video a.mpg -c copy a.m2ts -vn a.aac");
  for (const std::string name : {"a.mpg", "a.m2ts", "a.aac"}) {
    pass(name, "out." + name);
    g_assert_true(probe("stream=codec_name", "out." + name) == probe("stream=codec_name", name));
    g_assert_cmpfloat_with_epsilon(Sound("out." + name).seconds, Sound(name).seconds, 0.1);
  }
}

void the_container_s_aspect_ratio_and_broadcast_tags_are_kept() {
  const Source source;
  ffmpeg("-i in.mp4 -c copy -aspect 16:9 wide.mp4 -c copy -aspect 16:9 wide.mkv");
  for (const std::string name : {"wide.mp4", "wide.mkv"}) {
    pass(name, "out." + name);
    g_assert_true(probe("stream=display_aspect_ratio", "out." + name).starts_with("16:9"));
  }
  ffmpeg(
      "-i in.wav -write_bext 1 -metadata origination_date=2020-01-02 -metadata origination_time=03:04:05 "
      "-metadata time_reference=77 bwf.wav");
  pass("bwf.wav", "out.wav");
  for (const auto& [tag, value] : {std::pair<std::string, std::string>{"date", "2020-01-02"},
                                   {"creation_time", "03:04:05"},
                                   {"time_reference", "77"}}) {
    g_assert_true(probe("format_tags=" + tag, "out.wav") == value + "\n");
  }
}

void a_picture_that_would_not_play_is_refused() {
  const Source source;
  ffmpeg("-i in.mp4 -t 0.2 -c:v libvpx-vp9 vp9.mkv -t 0.2 -c:v prores prores.mov");
  for (const char* input : {"vp9.mkv", "prores.mov"}) {
    expect_refusal({"enhance", input, "out.ts"}, ".ts cannot take the input's video track");
  }
}

void a_playlist_is_not_followed() {
  const Source source;
  const std::string before = contents("in.wav");
  save_text("list.wav", "ffconcat version 1.0\nfile in.wav\n");
  expect_refusal({"enhance", "--force", "list.wav", "in.wav"}, "list.wav: it is not an audio or video file");
  g_assert_true(contents("in.wav") == before);
}

void a_folder_keeps_its_tree_dates_and_silent_clips() {
  const Source source;
  fs::create_directories("clips/day/one");
  fs::copy("in.wav", "clips/day/one");
  ffmpeg("-i in.mp4 -an -c copy clips/mute.mp4");
  save_text("clips/notes.txt", "words");
  const auto date = fs::last_write_time("in.wav") - std::chrono::hours(1000);
  fs::last_write_time("clips/day/one/in.wav", date);
  for (int run = 0; run < 2; ++run) {
    const Outcome outcome = run_dualmic({"enhance", "-f", "--bypass=true", "--into", "clips/clean", "clips"});
    expect_refusal(outcome, "left out 1 that", 0);
  }
  expect_whole("clips/clean/day/one/in.wav");
  g_assert_true(fs::last_write_time("clips/clean/day/one/in.wav") == date);
  g_assert_true(contents("clips/clean/mute.mp4") == contents("clips/mute.mp4"));
  g_assert_false(fs::exists("clips/clean/clean"));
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
  g_test_add_func("/files/codecs", each_ending_keeps_its_codec);
  g_test_add_func("/files/aspect-and-tags", the_container_s_aspect_ratio_and_broadcast_tags_are_kept);
  g_test_add_func("/files/unplayable-picture", a_picture_that_would_not_play_is_refused);
  g_test_add_func("/files/playlist", a_playlist_is_not_followed);
  g_test_add_func("/files/folder", a_folder_keeps_its_tree_dates_and_silent_clips);
  return g_test_run();
}
