// The ffmpeg program makes the videos and, as a player would, finds what is shown and heard when.
#include <algorithm>
#include <array>
#include <numeric>

#include "tools/cli/frame/text.h"
#include "user.h"

namespace dualmic::test {
namespace {

using tool::split;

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
             " -map 0:v:0 -fps_mode passthrough -enc_time_base 1/48000 -f framemd5 frames.txt -map 0:a:0 -af "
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
  ffmpeg("-itsoffset 0.5 -i source.mov -i source.mov -map 0:v -map 1:a:0 -c copy early.mkv");
  for (const auto& [input, output] : {std::pair{"in.mp4", "out.mp4"},
                                      {"in.mkv", "out.mkv"},
                                      {"in.webm", "out.webm"},
                                      {"in.ts", "out.mkv"},
                                      {"late.mp4", "out.mov"},
                                      {"late.mp4", "out.avi"},
                                      {"early.mkv", "out.avi"},
                                      {"in.mp4", "out.avi"},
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

// The last clip's click is the loudest, and so the one that is found.
void joined_clips_stay_in_sync() {
  const Workspace workspace;
  make_source();
  const std::string each = " -map 0:v -map 0:a:0 -c:v copy -c:a aac ";
  ffmpeg("-i source.mov" + each + "-af volume=0.2 first.ts" + each + "again.ts" + each +
         "-af atrim=start=0.21 -output_ts_offset 500 later.ts");
  for (const std::string last : {"again.ts", "later.ts"}) {
    save_text("joined.ts", contents("first.ts") + contents("first.ts") + contents(last));
    for (const char* output : {"out.ts", "out.mp4"}) {
      g_assert_cmpint(run_dualmic({"enhance", "-f", "--bypass", "joined.ts", output}).status, ==, 0);
      const Playback after = play(output);
      g_assert_cmpuint(after.pictures.size(), ==, 150);
      g_assert_cmpfloat_with_epsilon(after.click, play(last).click, 0.001);
      g_assert_cmpfloat(
          std::stod(
              output_of(std::string("ffprobe -v error -of csv=p=0 -show_entries format=duration ") + output)),
          <, 6.4);
    }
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

// Each version of ffmpeg has its own option for this, so the first track's matrix is written here.
void turn_picture(const std::string& path) {
  constexpr std::size_t matrix_offset = 44;
  std::string bytes = contents(path);
  const std::array<gint32, 5> matrix{0, GINT32_TO_BE(-65536), 0, GINT32_TO_BE(65536), 0};
  save_text(path, bytes.replace(bytes.find("tkhd") + matrix_offset, sizeof matrix,
                                reinterpret_cast<const char*>(matrix.data()), sizeof matrix));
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
  ffmpeg("-i source.mov -i words.srt -i tags.txt" + each + "-c:s mov_text in.mp4" + each +
         "-c:a flac -attach tags.txt -metadata:s:t mimetype=text/plain in.mkv");
  turn_picture("in.mp4");
  for (const auto& [ending, mark] :
       {std::pair<std::string, const char*>{"mp4", "rotation=90"}, {"mkv", "tags.txt"}}) {
    g_assert_cmpint(run_dualmic({"enhance", "in." + ending, "out." + ending}).status, ==, 0);
    const std::string before = all_else("in." + ending);
    for (const char* expected : {mark, "Café talk", "Opening", "deu", "2020-01-02"}) {
      g_assert_true(before.contains(expected));
    }
    const std::string after = all_else("out." + ending);
    g_assert_cmpstr(after.c_str(), ==, before.c_str());
  }

  expect_refusal({"enhance", "in.mkv", "new.mp4"}, ".mp4 cannot take the input's subtitle track 3");
  expect_refusal({"enhance", "in.mkv", "new.webm"}, ".webm cannot take the input's video track 0 (h264)");
  ffmpeg("-i in.mp4 -map 0:v -map 0:a -c copy turned.mp4");
  for (const char* output : {"new.ts", "new.avi"}) {
    expect_refusal({"enhance", "turned.mp4", output}, "cannot take the input's rotation");
  }
  const Outcome lossy = run_dualmic({"enhance", "--allow-loss", "in.mkv", "new.mp4"});
  g_assert_cmpint(lossy.status, ==, 0);
  g_assert_true(lossy.err.contains("which is left out"));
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
  g_test_add_func("/video/joined-clips", joined_clips_stay_in_sync);
  g_test_add_func("/video/other-tracks-tags-and-rotation-are-kept", other_tracks_tags_and_rotation_are_kept);
  g_test_add_func("/video/a-video-without-sound-is-refused", a_video_without_sound_is_refused);
  return g_test_run();
}
