// The ffmpeg program makes the videos and, as a player would, finds what is shown and heard when.
#include <algorithm>
#include <numeric>

#include "tools/cli/frame/text.h"
#include "user.h"

namespace dualmic::test {
namespace {

using tool::split;

std::string output_of(const std::string& command) {
  const Outcome outcome = Process(split(command, " ")).wait();
  if (outcome.status != 0) {
    g_error("%s: %s", command.c_str(), outcome.err.c_str());
  }
  return outcome.out;
}

std::string ffmpeg(const std::string& arguments) { return output_of("ffmpeg -v error -y " + arguments); }

// Two seconds with B-frames, and a click on frame 38 of 50 in the first sound track; a tone in the second.
void make_source() {
  ffmpeg(
      "-f lavfi -i testsrc=s=64x48:r=25:d=2 -f lavfi -i "
      "aevalsrc=0.9*eq(n\\,72960)|0.9*eq(n\\,72961):s=48000:d=2 "
      "-f lavfi -i sine=d=2 -map 0 -map 1 -map 2 -c:v libx264 -pix_fmt yuv420p -threads 1 -c:a pcm_s16le "
      "source.mov");
}

struct Playback {
  Words pictures;  // a checksum for each
  double click;    // seconds after the last picture appears
};

Playback play(const std::string& path) {
  const std::string bytes =
      ffmpeg("-copyts -i " + path +
             " -map 0:v:0 -vsync passthrough -enc_time_base 1/48000 -f framemd5 frames.txt -map 0:a:0 -af "
             "aresample=48000:first_pts=0:async=1:min_hard_comp=0.005,pan=mono|c0=c0 -f f32le -");
  const std::span sound(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
  Playback playback{};
  for (const std::string& line : split(contents("frames.txt"), "\n")) {
    if (line.starts_with("0,")) {
      const Words fields = split(line, ",");
      playback.pictures.push_back(fields.at(5));
      playback.click = (std::ranges::max_element(sound) - sound.begin() - std::stod(fields.at(2))) / 48000;
    }
  }
  return playback;
}

void the_picture_is_unchanged_and_the_click_stays_on_its_frame() {
  const Workspace workspace;
  make_source();
  const std::string each = " -map 0:v -map 0:a:0 ";
  ffmpeg("-i source.mov" + each + "-c:v copy -c:a aac in.mp4" + each + "-c:v copy -c:a libvorbis in.mkv" +
         each + "-c:v libvpx -c:a libopus in.webm" + each + "-c:v copy -c:a aac in.ts" + each +
         "-c:v copy -af asetpts=PTS+0.3/TB late.mp4" + each +
         "-c:v copy -af aselect=not(between(t\\,0.5\\,1)) -c:a pcm_s16le gap.mkv");
  ffmpeg("-ss 0.7 -i in.mp4 -c copy trimmed.mp4");  // an edit list hides the frames from the key frame on
  for (const auto& [input, output] : {std::pair{"in.mp4", "out.mp4"},
                                      {"in.mkv", "out.mkv"},
                                      {"in.webm", "out.webm"},
                                      {"in.ts", "out.mkv"},
                                      {"late.mp4", "out.mov"},
                                      {"gap.mkv", "out.mp4"},
                                      {"trimmed.mp4", "out.mp4"}}) {
    g_test_message("%s", input);
    g_assert_cmpint(run_dualmic({"enhance", "-f", "--bypass=true", input, output}).status, ==, 0);
    const Playback before = play(input);
    const Playback after = play(output);
    g_assert_cmpuint(before.pictures.size(), >, 30);
    g_assert_true(after.pictures == before.pictures);
    g_assert_cmpfloat_with_epsilon(after.click, before.click, 0.001);  // the containers count milliseconds
  }
}

// All that a file holds but the samples of its first sound track, as sorted lines.
std::string all_else(const std::string& path) {
  Words lines = split(
      output_of("ffprobe -v error -of flat -show_chapters -show_entries "
                "format_tags=title,artist,location,creation_time,OWN:stream=codec_type:stream_disposition:"
                "stream_tags=language,filename:stream_side_data=rotation " +
                path),
      "\n");
  std::ranges::sort(lines);
  return std::accumulate(lines.begin(), lines.end(),
                         ffmpeg("-i " + path + " -map 0:v -map 0:a:1 -map 0:s -c copy -f streamhash -"));
}

void other_tracks_tags_and_rotation_are_kept() {
  const Workspace workspace;
  make_source();
  save_text("words.srt", "1\n00:00:00,500 --> 00:00:01,000\nTom & <i>Jerry</i>\n");
  save_text("tags.txt",
            ";FFMETADATA1\ntitle=Café talk\nartist=Ann\nlocation=+48.8577+002.2950/\nOWN=tag\n"
            "[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=2000\ntitle=Opening\n");
  const std::string each =
      " -map 0 -map 1 -map_metadata 2 -metadata creation_time=2020-01-02T03:04:05Z -metadata:s:a:0 "
      "language=fra "
      "-metadata:s:a:1 language=deu -c:v copy ";
  ffmpeg("-i source.mov -i words.srt -i tags.txt" + each + "-c:s mov_text -metadata:s:v rotate=90 in.mp4" +
         each + "-c:a flac -attach tags.txt -metadata:s:t mimetype=text/plain in.mkv");
  for (const auto& [ending, mark] :
       {std::pair<std::string, const char*>{"mp4", "rotation=90"}, {"mkv", "tags.txt"}}) {
    g_assert_cmpint(run_dualmic({"enhance", "in." + ending, "out." + ending}).status, ==, 0);
    const std::string before = all_else("in." + ending);
    for (const char* expected : {mark, "Café talk", "Opening", "deu", "2020-01-02"}) {
      g_assert_true(before.find(expected) != std::string::npos);
    }
    const std::string after = all_else("out." + ending);
    g_assert_cmpstr(after.c_str(), ==, before.c_str());
  }

  expect_refusal({"enhance", "in.mkv", "new.mp4"}, ".mp4 cannot take the input's subtitle track 3");
  expect_refusal({"enhance", "in.mkv", "new.webm"}, ".webm cannot take the input's video track 0 (h264)");
  const Outcome lossy = run_dualmic({"enhance", "--allow-loss", "in.mkv", "new.mp4"});
  g_assert_cmpint(lossy.status, ==, 0);
  g_assert_true(lossy.err.find("which is left out") != std::string::npos);
  dualmic_ok({"enhance", "--track", "1", "in.mp4", "mono.mov"});
  expect_refusal({"enhance", "--track", "2", "in.mp4", "new.mov"}, "no sound track 2; the last is 1");
}

void a_video_without_sound_is_refused() {
  const Workspace workspace;
  ffmpeg("-f lavfi -i testsrc=s=64x48:d=1 -pix_fmt yuv420p mute.mp4 mute.mkv -frames 1 still.png");
  for (const std::string input : {"mute.mp4", "mute.mkv", "still.png"}) {
    expect_refusal({"enhance", input, "out.mp4"}, input + ": it has no sound");
  }
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/video/the-picture-is-unchanged-and-the-click-stays-on-its-frame",
                  the_picture_is_unchanged_and_the_click_stays_on_its_frame);
  g_test_add_func("/video/other-tracks-tags-and-rotation-are-kept", other_tracks_tags_and_rotation_are_kept);
  g_test_add_func("/video/a-video-without-sound-is-refused", a_video_without_sound_is_refused);
  return g_test_run();
}
