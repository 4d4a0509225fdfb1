#include <cmath>

#include "core/fast_math.h"
#include "tools/cli/media/audio_file.h"
#include "user.h"

namespace dualmic::test {
namespace {

using offline::Stereo;
using tool::read_stereo;

std::string speech_file() { return speech_files()[1]; }

// Of channel 1, `lag` samples later, with channel 0.
double correlation(const Stereo& audio, int lag) {
  double sum = 0;
  for (std::size_t i = 100; i + 100 < audio.frames(); ++i) {
    sum += audio.at(i, 0) * audio.at(i + lag, 1);
  }
  return sum / static_cast<double>(audio.frames()) / std::sqrt(audio.power(0) * audio.power(1));
}

void parts_add_up_at_the_snr() {
  const Workspace workspace;
  for (const std::string& noise : std::vector<std::string>{"steady", "babble", speech_file()}) {
    const Outcome outcome =
        dualmic_ok({"simulate", "-fo", "s", "--noise", noise, "--snr", "-5", "--json", speech_file()});
    Stereo mix = read_stereo("s.mix.wav");
    const Stereo clean = read_stereo("s.speech.wav");
    const Stereo noisy = read_stereo("s.noise.wav");
    g_assert_cmpfloat_with_epsilon(db_from_power(clean.power(0) / noisy.power(0)), -5, 0.01);
    g_assert_cmpfloat_with_epsilon(outcome.number("$.snr_db"), -5, 0.01);
    mix.add(clean, -1);
    mix.add(noisy, -1);
    g_assert_cmpfloat(mix.power(0) + mix.power(1), <, 1e-15);
  }
}

void a_response_has_one_gain_at_any_rate() {
  const Workspace workspace;
  const auto power_through = [](int rate) {
    Stereo response{rate, std::vector<float>(2 * rate / 10)};
    response.at(rate / 20, 0) = 1;
    save_wav("response.wav", response);
    dualmic_ok({"simulate", "-fo", "s", "--keep-level", "--noise", "none", "--response", "response.wav",
                speech_file()});
    return read_stereo("s.speech.wav").power(0);
  };
  g_assert_cmpfloat_with_epsilon(power_through(48000) / power_through(16000), 1, 0.01);
}

void the_seed_decides_the_scene() {
  const Workspace workspace;
  dualmic_ok({"simulate", "-o", "a", "--seed", "7", speech_file()});
  dualmic_ok({"simulate", "-o", "b", "--seed", "7", speech_file()});
  dualmic_ok({"simulate", "-o", "c", "--seed", "8", speech_file()});
  g_assert_true(contents("a.mix.wav") == contents("b.mix.wav"));
  g_assert_true(contents("a.speech.wav") != contents("c.speech.wav"));
}

void sources_are_where_they_were_put() {
  const Workspace workspace;
  // Sound crosses 0.1715 m in 8 samples at 16 kHz.
  dualmic_ok({"simulate", "-o", "s", "--t60", "0", "--spacing", "0.1715", "--direction", "0", "--distance",
              "10", "--noise", "white", "--noise-direction", "120", "--noise-distance", "10", speech_file()});
  g_assert_cmpfloat(correlation(read_stereo("s.speech.wav"), 8), >, 0.99);
  g_assert_cmpfloat(correlation(read_stereo("s.noise.wav"), -4), >, 0.97);

  // The capsules' pattern is 0.87 + 0.13 cos at low frequencies and 0.67 + 0.33 cos at high ones.
  dualmic_ok(
      {"simulate", "-fo", "s", "--t60", "0", "--device", "back-to-back", "--rate", "48000", speech_file()});
  const Stereo ahead = read_stereo("s.speech.wav");
  g_assert_cmpint(ahead.rate, ==, 48000);
  g_assert_cmpfloat(ahead.power(1) / ahead.power(0), <, square(0.87 - 0.13));
  g_assert_cmpfloat(ahead.power(1) / ahead.power(0), >, square(0.67 - 0.33));
}

void measured_material_is_used_as_it_is() {
  const Workspace workspace;
  Stereo response{16000, std::vector<float>(200)};
  response.at(10, 0) = 1;
  response.at(13, 1) = -0.5;
  save_wav("response.wav", response);
  dualmic_ok({"simulate", "-o", "s", "--response", "response.wav", "--field", "recorded", "--noise",
              "response.wav", speech_file()});
  for (const char* part : {"s.speech.wav", "s.noise.wav"}) {
    const Stereo heard = read_stereo(part);
    g_assert_cmpfloat(correlation(heard, 3), <, -0.99);
    g_assert_cmpfloat_with_epsilon(heard.power(1) / heard.power(0), 0.25, 0.002);
  }
}

// Long enough for several pieces, through a direct sound and echoes at 40 and 60 ms.
void the_early_part_ends_after_50_ms() {
  const Workspace workspace;
  Stereo response{16000, std::vector<float>(2000)};
  response.at(10, 0) = response.at(10, 1) = 1;
  response.at(650, 0) = 0.5;
  Stereo early = response;
  response.at(970, 0) = 0.5;
  save_wav("response.wav", response);
  dualmic_ok({"simulate", "-o", "s", "--response", "response.wav", "--keep-level", "--lead-in", "64", "--snr",
              "30", speech_file()});
  offline::Mono dry = tool::read_mono(speech_file()).samples;
  dry.insert(dry.begin(), 64UL * 16000, 0);
  for (const auto& [path, taps] : {std::pair{"s.speech.wav", &response}, {"s.early.wav", &early}}) {
    Stereo heard = read_stereo(path);
    heard.add(offline::convolve(dry, *taps, heard.frames()), -1);
    g_assert_cmpfloat(heard.power(0) + heard.power(1), <, 1e-14);
  }
  // The late echo is a sixth of the speech's energy, and only the early reference counts it as an error.
  const auto sdr = [](const char* reference) {
    return dualmic_ok({"evaluate", "--json", "--reference", reference, "s"})
        .number("$.scenes[0].si_sdr_before_db");
  };
  g_assert_cmpfloat_with_epsilon(sdr("speech"), 30, 0.5);
  g_assert_cmpfloat_with_epsilon(sdr("early"), 7, 1.5);
  // The long silence at the start must not hide the delay, and the scene's channels can be exchanged.
  g_assert_cmpfloat(dualmic_ok({"evaluate", "--json", "--clean", "s.speech.wav", "s.mix.wav"})
                        .number("$.files[0].delay_ms"),
                    ==, 0);
  const auto after = [](const char* option) {
    return dualmic_ok({"evaluate", "--json", option, "s"}).number("$.scenes[0].si_sdr_db");
  };
  g_assert_cmpfloat_with_epsilon(after("--input-channels=1,0"), after("--primary-channel=1"), 0.1);
}

void bad_input_is_refused() {
  const Workspace workspace;
  save_wav("silent.wav", Stereo{16000, std::vector<float>(32000)});
  save_wav("nan.wav", Stereo{16000, std::vector<float>(32000, NAN)});
  save_text("old.noise.wav", "precious");
  expect_refusal({"simulate", "-o", "s", "silent.wav"}, "silent.wav: it is silent");
  expect_refusal({"simulate", "-o", "s", "nan.wav"}, "nan.wav: some of its samples are not finite");
  expect_refusal({"simulate", "-o", "s", "--response", speech_file(), speech_file()}, "it is mono");
  save_wav("long.wav", Stereo{8000, std::vector<float>(31 * 16000, 1)});
  expect_refusal({"simulate", "-o", "s", "--response", "long.wav", speech_file()}, "at most 30 seconds");
  expect_refusal({"simulate", "-o", "old", speech_file()}, "old.noise.wav: it exists");
  expect_refusal({"simulate", "-fo", "old", "--noise", "old.noise.wav", speech_file()},
                 "inputs are never overwritten");
  expect_refusal({"simulate", "-o", "s", "--snr", "5,5", speech_file()}, "--snr: '5,5' is not a number", 2);
  expect_refusal({"simulate", "-o", "s", "--device", "kettle", speech_file()}, "choose from close-talk", 2);
  expect_refusal({"simulate", speech_file()}, "--output is needed", 2);
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/simulate/parts-add-up-at-the-snr", parts_add_up_at_the_snr);
  g_test_add_func("/simulate/the-seed-decides-the-scene", the_seed_decides_the_scene);
  g_test_add_func("/simulate/sources-are-where-they-were-put", sources_are_where_they_were_put);
  g_test_add_func("/simulate/measured-material-is-used-as-it-is", measured_material_is_used_as_it_is);
  g_test_add_func("/simulate/bad-input-is-refused", bad_input_is_refused);
  g_test_add_func("/simulate/early-part", the_early_part_ends_after_50_ms);
  g_test_add_func("/simulate/response-gain", a_response_has_one_gain_at_any_rate);
  return g_test_run();
}
