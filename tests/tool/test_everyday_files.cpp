// Files as recorders and editors leave them: what is kept of each, and what is refused.
#include <chrono>
#include <filesystem>

#include "click_recording.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;

void chapters_move_with_the_sound() {
  const Source source;
  save_text("tags.txt", ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=3000\nEND=4000\n");
  ffmpeg("-i in.mp4 -itsoffset 2 -i in.wav -i tags.txt -map 0:v -map 1 -map_chapters 2 -c copy late.mkv");
  pass("late.mkv", "out.mka");
  g_assert_cmpfloat_with_epsilon(std::stod(probe("chapter=start_time", "out.mka")), 1, 0.001);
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
  g_test_add_func("/files/codecs", each_ending_keeps_its_codec);
  g_test_add_func("/files/aspect-and-tags", the_container_s_aspect_ratio_and_broadcast_tags_are_kept);
  g_test_add_func("/files/unplayable-picture", a_picture_that_would_not_play_is_refused);
  g_test_add_func("/files/playlist", a_playlist_is_not_followed);
  g_test_add_func("/files/folder", a_folder_keeps_its_tree_dates_and_silent_clips);
  g_test_add_func("/files/losses-named", what_cannot_be_kept_is_named);
  g_test_add_func("/files/reason", ffmpeg_s_reason_for_a_refusal_is_given);
  g_test_add_func("/files/stereo-image", the_stereo_image_takes_a_plain_switch);
  g_test_add_func("/files/out-of-memory", running_out_of_memory_is_one_line);
  g_test_add_func("/files/chapters", chapters_move_with_the_sound);
  g_test_add_func("/files/bit-rate", a_lossy_codec_keeps_its_bit_rate);
  return g_test_run();
}
