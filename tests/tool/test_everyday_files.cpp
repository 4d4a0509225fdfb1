// Files as recorders and editors really leave them. The ffmpeg program makes them, and reads the results.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <numbers>

#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "user.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;

constexpr double rate = 48000;
constexpr double click_seconds = 2.5;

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
    const std::string untrimmed =
        path.ends_with(".caf") ? "-flags2 +skip_manual " : "";  // as in SoundDecoder
    const std::string bytes =
        ffmpeg(untrimmed + "-i " + path + " -map 0:a:0 -af pan=mono|c0=c0 -ar 48000 -f f32le -");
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

void chapters_move_with_the_sound() {
  const Source source;
  save_text("tags.txt", ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=3000\nEND=4000\n");
  ffmpeg("-i in.mp4 -itsoffset 2 -i in.wav -i tags.txt -map 0:v -map 1 -map_chapters 2 -c copy late.mkv");
  pass("late.mkv", "out.mka");
  g_assert_cmpfloat_with_epsilon(std::stod(probe("chapter=start_time", "out.mka")), 1, 0.001);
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
  ffmpeg("-i in.mp4 -c:v mpeg2video -ar 44100 a.mpg -c copy a.m2ts -vn a.aac -c:v copy -c:a ac3 b.m2ts");
  for (const std::string name : {"a.mpg", "a.m2ts", "a.aac", "b.m2ts"}) {
    pass(name, "out." + name);
    g_assert_true(probe("stream=codec_name", "out." + name) == probe("stream=codec_name", name));
    g_assert_cmpfloat_with_epsilon(Sound("out." + name).seconds, Sound(name).seconds, 0.1);
  }
}

void a_lossy_codec_keeps_its_bit_rate() {
  const Source source;
  ffmpeg("-i in.wav -b:a 192k a.mp3 -b:a 192k a.m4a");
  for (const std::string name : {"a.mp3", "a.m4a"}) {
    pass(name, "out." + name);
    g_assert_cmpfloat_with_epsilon(std::stod(probe("stream=bit_rate", "out." + name)), 96000, 12000);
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

std::string chunk(const char* name, const std::string& body) {
  const auto size = static_cast<std::uint32_t>(body.size());
  return name + std::string(reinterpret_cast<const char*>(&size), 4) + body;
}

void what_cannot_be_kept_is_named() {
  const Source source;
  const auto expect_named = [](const std::string& name, const std::string& lost) {
    g_assert_nonnull(g_strrstr(pass(name, "out." + name).c_str(), lost.c_str()));
    expect_whole("out." + name, 0.1);
  };
  const std::string cues = std::string("\1\0\0\0\1\0\0\0\0\0\0\0data", 16) + std::string(12, '\0');
  for (const auto& [extra, lost] :
       {std::pair{chunk("iXML", "<BWFXML></BWFXML> "), "iXML"}, {chunk("cue ", cues), "cue"}}) {
    save_text("field.wav", chunk("RIFF", contents("in.wav").substr(8) + extra));
    expect_named("field.wav", lost);
  }

  // The box for the pixels' shape becomes one for Dolby Vision, whose fields fit into its eight bytes.
  ffmpeg("-i in.mp4 -c copy plain.mov");
  std::string bytes = contents("plain.mov");
  save_text("dolby.mov",
            bytes.replace(bytes.rfind("pasp"), 12, std::string("dvvC\1\0\x10\x25\x40\0\0\0", 12)));
  expect_named("dolby.mov", "Dolby Vision");
  pass("dolby.mov", "dolby.mp4");
  g_assert_nonnull(g_strrstr(probe("stream_side_data=dv_profile", "dolby.mp4").c_str(), "8"));

  ffmpeg("-i in.mp4 -frames 1 cover.png");
  ffmpeg(
      "-i in.wav -i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic -metadata com.x.y=z "
      "a.flac");
  g_assert_nonnull(g_strrstr(pass("a.flac", "a.m4a").c_str(), "com.* tags"));
  g_assert_nonnull(g_strrstr(probe("stream=codec_name", "a.m4a").c_str(), "png"));
}

void ffmpeg_s_reason_for_a_refusal_is_given() {
  const Source source;
  ffmpeg("-i in.mp4 -t 0.2 -c:v prores prores.mov");
  expect_refusal({"enhance", "prores.mov", "out.3gp"}, "prores");
  ffmpeg("-i in.mp4 -t 0.2 -c:v libvpx-vp9 -c:a copy vp9.mp4");
  expect_refusal({"enhance", "vp9.mp4", "out.mov"}, "vp9");
}

void sound_streams_through_pipes() {
  const Source source;
  for (const char* script :
       {"cat in.wav | $0 enhance --bypass - - >out.wav",
        "ffmpeg -v error -i in.wav -f wav - | $0 enhance -f --bypass - out.wav",
        "ffmpeg -v error -i in.wav -f flac - | $0 enhance --bypass - - | cat >out.wav"}) {
    const Outcome outcome = run_script(script);
    g_assert_cmpstr(outcome.err.c_str(), ==, "");
    g_assert_cmpint(outcome.status, ==, 0);
    expect_whole("out.wav");
  }
  // The source stays open until nearly all of its sound has come out, and only then ends.
  g_assert_cmpint(
      run_script("(cat in.wav | head -c 400000; until [ -e done ]; do sleep 0.05; done) | "
                 "timeout -s KILL 20 $0 enhance - - | (head -c 194000 | wc -c >count; touch done; cat >rest)")
          .status,
      ==, 0);
  g_assert_true(contents("count") == "194000\n");
  expect_refusal(run_script("ffmpeg -v quiet -i in.mp4 -c copy -f matroska - | $0 enhance - out.mkv"),
                 "only the sound");
  expect_refusal(run_script(": | $0 enhance - -"), "it is empty");
}

void an_interrupted_recording_from_a_pipe_is_kept() {
  const Source source;
  const Outcome outcome = run_script(
      "mkfifo pipe; $0 enhance --bypass - out.wav <pipe & exec 3>pipe; "
      "head -c 700000 in.wav >&3; kill -TERM $!; timeout 20 tail -s 0.05 --pid $! -f /dev/null && wait $!");
  g_assert_cmpint(outcome.status, ==, 0);
  g_assert_cmpfloat_with_epsilon(Sound("out.wav").click, click_seconds, 0.001);
}

void the_stereo_image_takes_a_plain_switch() {
  const Source source;
  dualmic_ok({"enhance", "--bypass", "--stereo-image", "in.wav", "out.wav"});
  g_assert_true(tool::read_stereo("out.wav").samples == tool::read_stereo("in.wav").samples);
}

#ifndef __SANITIZE_ADDRESS__
#ifndef __SANITIZE_THREAD__
#define ADDRESS_SPACE_CAN_BE_LIMITED
#endif
#endif

// From the least in which the program can be loaded at all, up to what the job needs.
void running_out_of_memory_is_one_line() {
#ifdef ADDRESS_SPACE_CAN_BE_LIMITED
  const Source source;
  const auto before = files();
  const auto within = [](int kilobytes, const char* arguments) {
    return run_script(tool::formatted("ulimit -v %d; exec timeout 20 $0 %s", kilobytes, arguments));
  };
  int limit = 0;
  for (int step = 1 << 20; step > 256; step /= 2) {
    limit += within(limit + step, "--version").status != 0 ? step : 0;
  }
  for (limit += 1024;; limit += 2048) {
    const Outcome outcome = within(limit, "enhance --bypass in.mp4 out.mp4");
    if (outcome.status == 0) {
      break;
    }
    expect_refusal(outcome, "out of memory");
    g_assert_true(files() == before);
  }
  expect_whole("out.mp4", 0.1);
#else
  g_test_skip("a sanitizer needs all of the address space");
#endif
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
  g_test_add_func("/files/drift", drift_is_taken_up_without_a_cut);
  g_test_add_func("/files/losses-named", what_cannot_be_kept_is_named);
  g_test_add_func("/files/reason", ffmpeg_s_reason_for_a_refusal_is_given);
  g_test_add_func("/files/pipes", sound_streams_through_pipes);
  g_test_add_func("/files/interrupted-pipe", an_interrupted_recording_from_a_pipe_is_kept);
  g_test_add_func("/files/stereo-image", the_stereo_image_takes_a_plain_switch);
  g_test_add_func("/files/out-of-memory", running_out_of_memory_is_one_line);
  g_test_add_func("/files/stray-stamps", stray_timestamps_do_not_move_the_sound);
  g_test_add_func("/files/damaged-video", damage_in_a_video_is_passed_over_and_told);
  g_test_add_func("/files/chapters", chapters_move_with_the_sound);
  g_test_add_func("/files/bit-rate", a_lossy_codec_keeps_its_bit_rate);
  return g_test_run();
}
