#include <cmath>
#include <csignal>
#include <filesystem>

#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "settings/presets.h"
#include "support/whole_scene.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "tools/simulation/scene.h"
#include "user.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;
using offline::Mono;
using offline::Stereo;
using tool::read_mono;
using tool::read_stereo;

Stereo make_scene(const char* rate = "16000") {
  dualmic_ok({"simulate", "-fo", "s", "--rate", rate, speech_files()[1]});
  return read_stereo("s.mix.wav");
}

// Over the length of `truth`.
double error_db(const Mono& result, const Mono& truth) {
  g_assert_cmpuint(result.size(), >=, truth.size());
  double error = 1e-30;
  double energy = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    error += std::pow(result[i] - truth[i], 2);
    energy += std::pow(truth[i], 2);
  }
  return 10 * std::log10(error / energy);
}

void it_gives_what_the_library_gives() {
  const Workspace workspace;
  const Stereo mix = make_scene("44100");
  const auto expect = [&](Words options, const Settings& settings, const Profile& profile) {
    options.insert(options.begin(), {"enhance", "-f", "s.mix.wav", "out.wav"});
    g_assert_cmpint(run_dualmic(options).status, ==, 0);
    const auto result = read_mono("out.wav");
    g_assert_cmpint(result.rate, ==, 44100);
    g_assert_cmpuint(result.samples.size(), ==, mix.frames());
    g_assert_cmpfloat(error_db(result.samples, test::enhance(mix, settings, profile)), <, -90);
  };
  Settings settings = Settings::defaults(Method::mvdr);
  expect({}, settings, {});
  apply_preset(settings, "paper");
  set_parameter(settings, "rtf-estimator", "cw");
  set_parameter(settings, "overlap", 0.5);
  expect({"--rtf-estimator=cw", "--preset", "paper", "--overlap", "0.5", "-p", "laptop"}, settings,
         load_profile("laptop"));
  settings = Settings::defaults(Method::back_to_back);
  set_parameter(settings, "look", "rear");
  expect({"-e", "backtoback-spatialfilter", "--look", "rear"}, settings, {});
}

void every_sound_type_is_read_and_written() {
  const Workspace workspace;
  const Mono truth = make_scene("48000").channel(0);
  // With --stereo each output can be the next input, so errors add up: the lossless types come first.
  std::string input = "s.mix.wav";
  for (const auto& [ending, most_db] : {std::pair{"FLAC", -90},
                                        {"mka", -90},
                                        {"m4a", -15},
                                        {"ogg", -12},
                                        {"opus", -10},
                                        {"mp3", -10},
                                        {"wav", -10}}) {
    const std::string output = std::string("out.") + ending;
    g_assert_cmpint(run_dualmic({"enhance", "--bypass=true", "--stereo", input, output}).status, ==, 0);
    launch("filesrc location=" + output + " ! decodebin ! fakesink");  // another reader takes it too
    g_assert_cmpfloat(error_db(read_stereo(output).channel(1), truth), <, most_db);
    input = output;
  }
}

void channels_are_picked_and_never_mixed() {
  const Workspace workspace;
  const Stereo mix = make_scene();
  dualmic_ok({"enhance", "s.mix.wav", "two.wav"});
  offline::Random random(1);
  Mono four;
  for (std::size_t i = 0; i < mix.frames(); ++i) {
    four.insert(four.end(), {random.normal(), mix.at(i, 1), random.normal(), mix.at(i, 0)});
  }
  save_wav("four.wav", four, 4, mix.rate);
  dualmic_ok({"enhance", "--channels", "3,1", "four.wav", "picked.wav"});
  g_assert_true(contents("picked.wav") == contents("two.wav"));
  dualmic_ok({"enhance", "--input-channels", "3,1", "four.wav", "named.wav"});
  g_assert_true(contents("named.wav") == contents("two.wav"));
  g_assert_true(run_dualmic({"enhance", "-c", "2,3", "four.wav", "hiss.wav"})
                    .err.contains("Channel 2 has far more noise"));
  expect_refusal({"enhance", "--input-channels", "0,4", "four.wav", "out.wav"},
                 "four.wav: input-channels names channel 4");
  expect_refusal({"enhance", "-c", "0,4", "four.wav", "out.wav"}, "it has no channel 4");
  expect_refusal({"enhance", "-c", "1,1", "four.wav", "out.wav"}, "two different channels", 2);
  dualmic_ok({"enhance", speech_files()[1], "mono.wav"});
  g_assert_cmpuint(tool::read_mono("mono.wav").samples.size(), ==,
                   tool::read_mono(speech_files()[1]).samples.size());
}

void many_files_with_any_names() {
  const Workspace workspace;
  make_scene();
  dualmic_ok({"enhance", "s.mix.wav", "one.wav"});
  const Words names{"a b ! c.wav",    "it's \"x\" $y \\.wav",        "café.wav", "latin\xe9.wav", "-dash.wav",
                    "concat:a%d.wav", std::string(251, 'n') + ".wav"};
  Words words{"enhance", "--into", "new: folder/é", "--jobs", "3", "--", "missing.wav"};
  for (const std::string& name : names) {
    fs::copy("s.mix.wav", name);
    words.push_back(name);
  }
  expect_refusal(run_dualmic(words), "missing.wav: No such file");
  for (const std::string& name : names) {
    g_assert_true(contents("new: folder/é/" + name) == contents("one.wav"));
  }
  expect_refusal({"enhance", "--into", "x", "café.wav", "./café.wav"}, "would both become", 2);
  expect_refusal({"enhance", "-f", "café.wav", "one.wav", "s.mix.wav"}, "--into", 2);
}

void nothing_is_overwritten_unasked() {
  const Workspace workspace;
  make_scene();
  save_text("old.wav", "precious");
  fs::permissions("old.wav", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("s.mix.wav", "soft.wav");
  fs::create_hard_link("s.mix.wav", "hard.wav");
  fs::create_directory("folder.wav");
  expect_refusal({"enhance", "s.mix.wav", "old.wav"}, "old.wav: it exists; --force");
  expect_refusal({"enhance", "-f", "soft.wav", "hard.wav"}, "inputs are never overwritten");
  expect_refusal({"enhance", "-f", "--into", ".", "s.mix.wav"}, "inputs are never overwritten");
  expect_refusal({"enhance", "-f", "s.mix.wav", "folder.wav"}, "not the name of an ordinary file");
  expect_refusal({"enhance", "-f", "missing.wav", "old.wav"}, "missing.wav");
  dualmic_ok({"enhance", "-f", "s.mix.wav", "old.wav"});
  g_assert_cmpint(read_mono("old.wav").rate, ==, 16000);
  g_assert_cmpint(static_cast<int>(fs::status("old.wav").permissions()), ==, 0600);
}

void bad_input_is_refused() {
  const Workspace workspace;
  make_scene();
  save_text("empty.wav", "");
  save_text("text.wav", std::string(2000, 'a'));
  save_wav("no-frames.wav", {}, 2, 16000);
  save_wav("slow.wav", Mono(4000), 2, 4000);
  expect_refusal({"enhance", "empty.wav", "out.wav"}, "empty.wav: it is empty");
  expect_refusal({"enhance", "text.wav", "out.wav"}, "text.wav: it is not an audio or video file");
  expect_refusal({"enhance", "no-frames.wav", "out.wav"}, "no-frames.wav: it has no sound");
  expect_refusal({"enhance", "slow.wav", "out.wav"}, "4000 Hz");
  expect_refusal({"enhance", "s.mix.wav", "out.xyz"}, "out.xyz: unknown ending 'xyz'");
  expect_refusal({"enhance", "s.mix.wav", "nowhere/out.wav"}, "nowhere/out.wav: cannot be written");
  expect_refusal({"enhance", "-p", "text.wav", "s.mix.wav", "out.wav"}, "text.wav");
  expect_refusal({"enhance", "--look=rear", "s.mix.wav", "out.wav"}, "unknown property 'look'", 2);
  expect_refusal({"enhance", "--max-attenuation=-3", "s.mix.wav", "out.wav"}, "from 0 to 100", 2);

  g_assert_cmpint(Process({"ffmpeg", "-i", "s.mix.wav", "whole.wav", "whole.m4a"}).wait().status, ==, 0);
  save_text("cut.m4a", contents("whole.m4a").substr(0, 9000));
  expect_refusal({"enhance", "cut.m4a", "out.wav"}, "was never finished");
  std::string unknown = contents("whole.wav");
  save_text("unknown.wav", unknown.replace(20, 2, "\x77\x77"));
  expect_refusal({"enhance", "unknown.wav", "out.wav"}, "no decoder for its sound");
  // Files need none of GStreamer's plugins.
  g_assert_cmpint(Process({"env", "GST_PLUGIN_SYSTEM_PATH_1_0=none", "GST_REGISTRY_1_0=registry",
                           command_path(), "enhance", "whole.m4a", "out.wav"})
                      .wait()
                      .status,
                  ==, 0);
}

void damage_is_reported_and_keeps_the_timing() {
  const Workspace workspace;
  const Mono truth = make_scene().channel(0);
  dualmic_ok({"enhance", "--bypass=true", "--stereo", "s.mix.wav", "whole.flac"});
  std::string bytes = contents("whole.flac");
  save_text("damaged.flac", bytes.replace(bytes.size() / 2, 100, 100, '\0'));
  expect_refusal(run_dualmic({"enhance", "--bypass=true", "damaged.flac", "out.wav"}),
                 "damaged.flac: parts of", 0);
  const Mono result = read_mono("out.wav").samples;
  g_assert_cmpuint(result.size(), ==, truth.size());
  g_assert_cmpfloat(error_db({result.end() - 8000, result.end()}, {truth.end() - 8000, truth.end()}), <, -90);
}

void a_file_written_to_a_pipe_is_not_truncated() {
  const Workspace workspace;
  const Stereo mix = make_scene();
  for (const char* format : {"wav", "flac", "matroska"}) {
    save_text("piped", Process({"ffmpeg", "-i", "s.mix.wav", "-f", format, "-"}).wait().out);
    g_assert_cmpuint(read_stereo("piped").frames(), >=, mix.frames());
    // Matroska gets Vorbis, whose last block is padded.
    g_assert_cmpuint(read_stereo("piped").frames(), <=, mix.frames() + 512);
  }
}

void a_full_disk_leaves_nothing() {
  const Workspace workspace;
  make_scene();
  save_text("old.wav", "precious");
  const auto before = files();
  for (const char* command :
       {"enhance -f s.mix.wav old.wav", "enhance s.mix.wav new.mp4", "simulate -o new s.mix.wav"}) {
    expect_refusal(
        Process({"sh", "-c", tool::formatted("ulimit -f 8; exec \"$0\" %s", command), command_path()}).wait(),
        "cannot be written: File too large");
    g_assert_true(files() == before);
  }
  g_assert_true(contents("old.wav") == "precious");
}

void an_interruption_leaves_nothing() {
  const Workspace workspace;
  make_scene();
  // Ten minutes that take no room: a header for a pipe, then a hole.
  save_text("long.wav", Process({"ffmpeg", "-i", "s.mix.wav", "-f", "wav", "-"}).wait().out);
  fs::resize_file("long.wav", 600 * 16000 * 4);
  const auto before = files();
  std::signal(SIGINT, SIG_DFL);  // in case the tests run in the background, where it is ignored
  for (const int number : {SIGINT, SIGTERM}) {
    Process process({command_path(), "enhance", "long.wav", "out.m4a"});
    for (int waits = 0; files() == before; ++waits) {
      g_assert_cmpint(waits, <, 3000);
      g_usleep(10'000);
    }
    process.signal(number);
    expect_refusal(process.wait(), "interrupted", 128 + number);
    g_assert_true(files() == before);
  }
}

void a_faulty_microphone_is_named() {
  const Workspace workspace;
  Stereo mix = make_scene();
  for (std::size_t i = 0; i < mix.frames(); ++i) {
    mix.at(i, 1) = 0;
  }
  save_wav("dead.wav", mix);
  expect_refusal(run_dualmic({"enhance", "dead.wav", "out.wav"}), "dead.wav: Channel 1 carries no sound", 0);
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/enhance/it-gives-what-the-library-gives", it_gives_what_the_library_gives);
  g_test_add_func("/enhance/every-sound-type-is-read-and-written", every_sound_type_is_read_and_written);
  g_test_add_func("/enhance/channels-are-picked-and-never-mixed", channels_are_picked_and_never_mixed);
  g_test_add_func("/enhance/many-files-with-any-names", many_files_with_any_names);
  g_test_add_func("/enhance/nothing-is-overwritten-unasked", nothing_is_overwritten_unasked);
  g_test_add_func("/enhance/bad-input-is-refused", bad_input_is_refused);
  g_test_add_func("/enhance/damage-is-reported-and-keeps-the-timing",
                  damage_is_reported_and_keeps_the_timing);
  g_test_add_func("/enhance/a-file-written-to-a-pipe-is-not-truncated",
                  a_file_written_to_a_pipe_is_not_truncated);
  g_test_add_func("/enhance/a-full-disk-leaves-nothing", a_full_disk_leaves_nothing);
  g_test_add_func("/enhance/an-interruption-leaves-nothing", an_interruption_leaves_nothing);
  g_test_add_func("/enhance/a-faulty-microphone-is-named", a_faulty_microphone_is_named);
  return g_test_run();
}
