// Sound through standard input and output.
#include "click_recording.h"

namespace dualmic::test {
namespace {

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

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/files/pipes", sound_streams_through_pipes);
  g_test_add_func("/files/interrupted-pipe", an_interrupted_recording_from_a_pipe_is_kept);
  return g_test_run();
}
