// A recording whose one click shows whether any sound was lost or moved. The ffmpeg program makes it, and
// reads the results.
#pragma once

#include <algorithm>
#include <span>

#include "user.h"

namespace dualmic::test {

inline constexpr double rate = 48000;
inline constexpr double click_seconds = 2.5;

inline std::string probe(const std::string& entries, const std::string& path) {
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
inline std::string pass(const std::string& input, const std::string& output) {
  g_test_message("%s", input.c_str());
  const Outcome outcome = run_dualmic({"enhance", "-f", "--bypass=true", input, output});
  if (outcome.status != 0) {
    g_error("%s", outcome.err.c_str());
  }
  return outcome.err;
}

inline void expect_whole(const std::string& path, double spare_seconds = 0) {
  const Sound sound(path);
  g_assert_cmpfloat(sound.seconds, >=, 4);
  g_assert_cmpfloat(sound.seconds, <=, 4 + spare_seconds);
  g_assert_cmpfloat_with_epsilon(sound.click, click_seconds, 0.001);
}

}  // namespace dualmic::test
