// check and calibrate, on devices whose truth is known.
#include <cmath>
#include <complex>
#include <numbers>

#include "profile/profile_file.h"
#include "tools/cli/media/audio_file.h"
#include "tools/simulation/scene.h"
#include "user.h"

namespace dualmic::test {
namespace {

using offline::Stereo;

constexpr int rate = 16000;

// Stands in for a sound card.
std::string source_playing(const std::string& path) { return "filesrc location=" + path + " ! decodebin"; }

// Speech that reaches channel 1 `delay` samples after channel 0, times `gain`.
Stereo take_with(int delay, float gain) {
  Stereo response{rate, std::vector<float>(64)};
  response.at(16, 0) = 1;
  response.at(16 + delay, 1) = gain;
  const offline::Mono speech = tool::read_mono(speech_files()[0]).samples;
  offline::Scene scene = offline::quiet_scene(offline::convolve(speech, response, speech.size()));
  offline::Random random(1);
  scene.add_noise(offline::sensor_noise(rate, speech.size(), random), 50);
  return scene.mixture();
}

void expect_rtf(const RtfPrior& prior, int delay, double gain) {
  for (const double hz : {300, 1000, 3000}) {
    const auto truth = std::polar(gain, -2 * std::numbers::pi * hz * delay / rate);
    g_assert_cmpfloat(std::abs(statistics_at(prior, hz).mean - truth), <, 0.03 * gain);
  }
}

void check_measures_a_healthy_device() {
  const Workspace workspace;
  dualmic_ok({"simulate", "-o", "s", "--spacing", "0.1", "--direction", "60", "--distance", "0.5", "--snr",
              "15", speech_files()[0]});
  const Outcome outcome = dualmic_ok({"check", "--json", "s.mix.wav"});
  g_assert_cmpfloat_with_epsilon(outcome.number("$.spacing_m"), 0.1, 0.02);
  g_assert_cmpfloat_with_epsilon(outcome.number("$.delay_ms"), 1000 * 0.1 * 0.5 / 343, 0.02);
  g_assert_true(outcome.text("$.polarity") == "the same");
  g_assert_true(outcome.text("$.element").starts_with("dualmic-mvdr"));
  // The advice runs as it is printed.
  std::string advice = outcome.text("$.command");
  advice.replace(advice.find("IN OUT"), 6, "s.mix.wav out.wav").replace(0, 7, "\"$0\"");
  g_assert_cmpint(Process({"sh", "-c", advice, command_path()}).wait().status, ==, 0);

  save_wav("take.wav", take_with(3, 0.5));
  const Outcome live = run_dualmic(
      {"check", "--json", "--channels", "1,0", "--seconds", "4", "--source", source_playing("take.wav")});
  g_assert_cmpint(live.status, ==, 0);
  g_assert_cmpfloat_with_epsilon(live.number("$.seconds"), 4, 0.02);
  g_assert_cmpfloat_with_epsilon(live.number("$.delay_ms"), -3000.0 / rate, 0.01);
  g_assert_cmpfloat_with_epsilon(live.number("$.level_difference_db"), 6, 0.3);
  g_assert_true(dualmic_ok({"check", "take.wav"}).out.contains("dB louder in channel 0"));
}

void check_names_faults() {
  const Workspace workspace;
  dualmic_ok({"simulate", "-o", "s", "--snr", "15", speech_files()[0]});
  const Stereo healthy = tool::read_stereo("s.mix.wav");
  using Fault = void (*)(float&, float&);
  const std::pair<const char*, Fault> faults[] = {
      {"dead", [](float&, float& second) { second = 0; }},
      {"duplicated", [](float& first, float& second) { second = first; }},
      {"inverted", [](float&, float& second) { second = -second; }},
      {"offset", [](float& first, float&) { first += 0.2F; }},
      {"clipping",
       [](float& first, float& second) {
         first = std::clamp(30 * first, -1.0F, 1.0F), second = std::clamp(30 * second, -1.0F, 1.0F);
       }},
      {"silent", [](float& first, float& second) { first = second = 0; }},
  };
  for (const auto& [name, spoil] : faults) {
    Stereo faulty = healthy;
    for (std::size_t i = 0; i < faulty.frames(); ++i) {
      spoil(faulty.at(i, 0), faulty.at(i, 1));
    }
    save_wav("faulty.wav", faulty);
    const Outcome outcome = run_dualmic({"check", "--json", "faulty.wav"});
    g_assert_cmpint(outcome.status, ==, 3);
    const std::string found = outcome.text("$.faults[0].name");
    g_assert_cmpstr(found.c_str(), ==, name);
  }
  expect_refusal({"check", "--source", "nosuchsrc"}, "nosuchsrc");
  expect_refusal({"check"}, "either a file or --source", 2);
}

void check_takes_any_number_of_channels() {
  const Workspace workspace;
  const Outcome mono = dualmic_ok({"check", "--json", speech_files()[0]});
  g_assert_true(mono.text("$.verdict") == "one microphone" &&
                mono.text("$.command") == "dualmic enhance IN OUT");

  const Stereo take = take_with(3, 0.5);
  std::vector<float> four;
  for (std::size_t i = 0; i < take.frames(); ++i) {
    four.insert(four.end(), {0, take.at(i, 0), take.at(i, 0), take.at(i, 1)});
  }
  save_wav("four.wav", four, 4, rate);
  const Outcome outcome = dualmic_ok({"check", "--json", "four.wav"});
  g_assert_true(outcome.text("$.channels[0].kind") == "silent" &&
                outcome.text("$.channels[2].kind") == "a copy of 1");
  g_assert_true(outcome.text("$.pair") == "1,3" &&
                outcome.text("$.element").starts_with("dualmic-mvdr input-channels=1,3"));
  g_assert_cmpfloat_with_epsilon(outcome.number("$.delay_ms"), 3000.0 / rate, 0.01);

  // This source gives two channels unless it is asked for more.
  const Outcome live =
      run_dualmic({"check", "--json", "--channels", "0,2", "--seconds", "0.2", "--source", "audiotestsrc"});
  g_assert_cmpfloat(live.number("$.channels[3].channel"), ==, 3);
}

void calibrate_recovers_a_known_rtf() {
  const Workspace workspace;
  save_wav("front.wav", take_with(3, 0.5));
  save_wav("rear.wav", take_with(-1, 1.6F));
  const Outcome outcome = dualmic_ok(
      {"calibrate", "-o", "my phone", "--plot", "prior.png", "--description", "Mine", "front.wav"});
  g_assert_true(outcome.out.contains("dualmic-mvdr profile='./my phone'"));
  expect_rtf(load_profile("my phone").talker, 3, 0.5);
  g_assert_true(load_profile("my phone").description == "Mine");
  g_assert_true(contents("prior.png").starts_with("\x89PNG"));

  dualmic_ok(
      {"calibrate", "-o", "both", "-e", "backtoback-spatialfilter", "--rear", "rear.wav", "front.wav"});
  expect_rtf(load_profile("both").talker, 3, 0.5);
  expect_rtf(load_profile("both").rear_talker, 1, 1 / 1.6);

  const Outcome live = run_dualmic({"calibrate", "-o", "live", "--primary-channel", "1", "--takes", "2",
                                    "--seconds", "5", "--source", source_playing("front.wav")});
  g_assert_cmpint(live.status, ==, 0);
  g_assert_true(live.err.contains("Take 2 of 2"));
  expect_rtf(load_profile("live").talker, -3, 2);
}

void calibrate_refuses_bad_takes() {
  const Workspace workspace;
  offline::Random random(1);
  save_wav("good.wav", take_with(3, 0.5));
  save_wav("silent.wav", Stereo{rate, std::vector<float>(6 * rate)});
  save_wav("noisy.wav", offline::sensor_noise(rate, 3 * rate, random));
  expect_refusal({"calibrate", "-o", "p", "--plot", "p.png", "good.wav", "silent.wav"},
                 "silent.wav: the take is silent");
  expect_refusal({"calibrate", "-o", "p", "noisy.wav"}, "noisy.wav: the take is too noisy");
  expect_refusal({"calibrate", "-o", "p", speech_files()[0]}, "it is mono");
  expect_refusal({"calibrate", "-fo", "good.wav", "good.wav"}, "inputs are never overwritten");
  expect_refusal({"calibrate", "-fo", "p.png", "--plot", "./p.png", "good.wav"}, "named for two outputs");
  expect_refusal({"calibrate", "-o", "p", "--rear", "good.wav", "good.wav"}, "backtoback-spatialfilter", 2);
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/check/any-number-of-channels", check_takes_any_number_of_channels);
  g_test_add_func("/check/measures-a-healthy-device", check_measures_a_healthy_device);
  g_test_add_func("/check/names-faults", check_names_faults);
  g_test_add_func("/calibrate/recovers-a-known-rtf", calibrate_recovers_a_known_rtf);
  g_test_add_func("/calibrate/refuses-bad-takes", calibrate_refuses_bad_takes);
  return g_test_run();
}
