// evaluate, estimate-air, design-beams and tune.
#include <algorithm>
#include <filesystem>
#include <numbers>

#include "core/fast_math.h"
#include "profile/profile_file.h"
#include "support/whole_scene.h"
#include "tools/analysis/resample.h"
#include "tools/analysis/synchronise.h"
#include "tools/analysis/wiener_error.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "tools/simulation/scene.h"
#include "user.h"

namespace dualmic::test {
namespace {

using namespace offline;
using tool::formatted;

constexpr int rate = 16000;
constexpr const char* back_to_back = "backtoback-spatialfilter";

Mono speech(int index = 0) { return tool::read_mono(speech_files()[index]).samples; }

Stereo stereo_of(const Mono& first, const Mono& second) {
  Stereo both{rate, Mono(2 * first.size())};
  for (std::size_t i = 0; i < first.size(); ++i) {
    both.at(i, 0) = first[i];
    both.at(i, 1) = second[i];
  }
  return both;
}

void expect_png(const std::string& path) {
  g_assert_true(contents(path).starts_with("\x89PNG"));
  g_assert_cmpuint(contents(path).size(), >, 10000);
}

void evaluate_reports_what_an_element_does() {
  const Workspace workspace;
  const std::string name = "caf\u00e9 <1> \"!\"";
  dualmic_ok({"simulate", "-o", name, "--snr", "5", speech_files()[0]});
  const Outcome untouched = dualmic_ok({"evaluate", "--json", "--bypass", "true", name});
  g_assert_true(untouched.text("$.scenes[0].name") == name);
  g_assert_cmpfloat_with_epsilon(untouched.number("$.scenes[0].si_sdr_db"), 5, 0.2);
  g_assert_cmpfloat_with_epsilon(untouched.number("$.scenes[0].segmental_snr_gain_db"), 0, 1e-3);
  g_assert_cmpfloat(untouched.number("$.scenes[0].distortion_percent"), <, 1e-6);

  const Outcome enhanced = dualmic_ok({"evaluate", "--json", "--profile", "laptop", "--post-filter", "omlsa",
                                       "--plot", "s.PNG", name + ".mix.wav", name + ".speech.wav"});
  g_assert_cmpfloat(enhanced.number("$.scenes[0].segmental_snr_gain_db"), >, 2);
  Settings settings = Settings::defaults(Method::mvdr);
  settings.post_filter = PostFilterKind::omlsa;
  const Stereo mixture = tool::read_stereo(name + ".mix.wav");
  const Mono clean =
      test::enhance_whole(mixture, tool::read_stereo(name + ".speech.wav"), settings).before.speech;
  g_assert_cmpfloat_with_epsilon(enhanced.number("$.scenes[0].si_sdr_db"),
                                 si_sdr(clean, enhance(mixture, settings, load_profile("laptop"))), 1e-6);
  expect_png("s.PNG");

  // A file that is late, and quieter, scores as it would on time.
  Mono late = slice(tool::read_mono(name + ".mix.wav").samples, -800, 20UL * rate);
  std::ranges::transform(late, late.begin(), [](float sample) { return sample / 4; });
  save_wav("late.wav", late, 1, rate);
  const Outcome scored =
      dualmic_ok({"evaluate", "--json", "--clean", name + ".speech.wav", "--plot", "f.svg", "late.wav"});
  g_assert_cmpfloat(scored.number("$.files[0].delay_ms"), ==, 50);
  g_assert_cmpfloat_with_epsilon(scored.number("$.files[0].stoi"),
                                 untouched.number("$.scenes[0].stoi_before"), 1e-6);
  g_assert_true(contents("f.svg").ends_with("</svg>\n"));
}

void evaluate_refuses_bad_input() {
  const Workspace workspace;
  const Mono words = speech();
  const Stereo sound = stereo_of(words, words);
  save_wav("a.mix.wav", sound);
  expect_refusal({"evaluate", "a"}, "a.speech.wav");
  save_wav("a.speech.wav", {rate, Mono(2000, 0.1F)});
  expect_refusal({"evaluate", "a"}, "not as long as the mixture");
  save_wav("a.speech.wav", {rate, Mono(sound.samples.size())});
  expect_refusal({"evaluate", "--plot", "a.png", "a"}, "a: the clean speech is silent");
  save_wav("a.speech.wav", sound);
  expect_refusal({"evaluate", "--plot", "a.jpg", "a"}, ".png or .svg");
  std::filesystem::create_symlink("a.speech.wav", "link.png");
  expect_refusal({"evaluate", "--force", "--plot", "link.png", "a"}, "never overwritten");
  expect_refusal({"evaluate", speech_files()[0]}, "not part of a scene");
  expect_refusal({"evaluate", "--clean", "a.speech.wav", "--bypass", "true", "a.mix.wav"}, "as they are", 2);
}

// The device starts late, has a fast clock and a little noise, and hears the talker first at channel 1.
void estimate_air_recovers_a_sparse_response() {
  const Workspace workspace;
  constexpr std::size_t taps = 640;
  struct Path {
    std::size_t delay;
    int channel;
    float gain;
  };
  constexpr std::array paths{Path{3, 0, 0.5F}, Path{150, 0, -0.25F}, Path{421, 0, 0.2F}, Path{0, 1, 0.3F},
                             Path{233, 1, 0.2F}};
  Stereo truth{rate, Mono(2 * taps)};
  for (const auto& [delay, channel, gain] : paths) {
    truth.at(delay, channel) = gain;
  }
  const Mono words = speech();
  const Stereo heard = convolve(words, truth, words.size() + taps);
  const auto recorded = [&](int channel) {
    return with_clock_drift(slice(heard.channel(channel), 5000, words.size()), 60e-6);
  };
  Random random(1);
  Scene scene = quiet_scene(stereo_of(recorded(0), recorded(1)));
  scene.add_noise(sensor_noise(rate, scene.speech.frames(), random), 40);
  save_wav("device.wav", scene.mixture());

  const Outcome outcome = dualmic_ok({"estimate-air", "--json", "-o", "air.wav", "--taps", "640", "--plot",
                                      "air.png", speech_files()[0], "device.wav"});
  g_assert_cmpfloat_with_epsilon(outcome.number("$.clock_drift_ppm"), 60, 1);
  g_assert_cmpfloat(outcome.number("$.channels[1].explained_percent"), >, 97);
  g_assert_cmpfloat(outcome.number("$.channels[0].taps_used"), <, 0.1 * taps);
  expect_png("air.png");
  const Stereo found = tool::read_stereo("air.wav");
  g_assert_cmpuint(found.frames(), ==, taps);
  const auto lead = -5000 - std::lround(outcome.number("$.offset_seconds") * rate);
  for (const auto& [delay, channel, gain] : paths) {
    // The drift leaves each path between two taps, and the penalty takes a little from each.
    const Mono near = slice(found.channel(channel), lead + static_cast<long>(delay) - 1, 3);
    g_assert_cmpfloat_with_epsilon(near[0] + near[1] + near[2], gain, 0.07);
  }
}

void estimate_air_refuses_bad_input() {
  const Workspace workspace;
  const std::string reference = speech_files()[0];
  const Mono other = speech(2);
  save_wav("other.wav", stereo_of(other, other));
  save_wav("dead.wav", stereo_of(other, Mono(other.size())));
  expect_refusal({"estimate-air", "-o", "air.wav", "--taps", "640", reference, "other.wav"},
                 "the same sound");
  expect_refusal({"estimate-air", "-o", "air.wav", reference, "dead.wav"},
                 "channel 1 of the recording is silent");
  expect_refusal({"estimate-air", "-o", "air.wav", "--taps", "32768", reference, "other.wav"},
                 "32768 taps need");
  expect_refusal({"estimate-air", "-o", "other.wav", "--force", reference, "other.wav"}, "never overwritten");
}

constexpr double capsule_spacing = 0.02;

// Capsules with the pattern 0.65 + 0.35 cos(angle), the rear one 2 dB too loud.
std::complex<double> capsule(int index, double degrees, double hz) {
  const double cosine = std::cos(radians(degrees + 180 * index));
  const double phase = std::numbers::pi * hz * capsule_spacing * cosine / speed_of_sound;
  return std::polar((0.65 + 0.35 * cosine) * amplitude_from_db(2.0 * index), phase);
}

// Through a dull loudspeaker, and any echo comes 9 ms later and reaches both capsules alike.
Stereo record_at(const Mono& sound, double degrees, std::size_t wait = 0, float echo = 0) {
  constexpr std::size_t size = 64;
  Stereo response{rate, Mono(2 * (wait + 256))};
  for (const int channel : {0, 1}) {
    for (std::size_t n = 0; n < size; ++n) {
      for (std::size_t k = 0; k < size / 2; ++k) {
        const double share = static_cast<double>(k) / size;
        const auto loudspeaker = std::polar((k == 0 ? 0.5 : 1) * std::cos(std::numbers::pi * share),
                                            2 * std::numbers::pi * share * (static_cast<double>(n) - 32));
        response.at(wait + n, channel) +=
            static_cast<float>((loudspeaker * capsule(channel, degrees, share * rate)).real() / size);
      }
    }
    response.at(wait + 32 + 144, channel) = echo;
  }
  return convolve(sound, response, sound.size() + response.frames());
}

void design_beams_measures_a_known_pattern() {
  const Workspace workspace;
  dualmic_ok({"design-beams", "--write-chirp", "chirp.wav"});
  const Mono chirp = tool::read_mono("chirp.wav", rate).samples;
  Words arguments{"design-beams", "--json",        "-o",       "chirps.profile", "--plot",
                  "beams.png",    "--write-table", "table.csv"};
  for (int degrees = -150; degrees <= 180; degrees += 30) {
    arguments.push_back(formatted("take2_%d.wav", degrees));
    save_wav(arguments.back(), record_at(chirp, degrees, 1000 + 3 * degrees, 0.1F));
  }
  const Outcome outcome = dualmic_ok(arguments);
  expect_png("beams.png");
  g_assert_cmpfloat_with_epsilon(outcome.number("$.spacing_mm"), 1000 * capsule_spacing, 0.3);
  g_assert_cmpfloat(outcome.number("$.rejection[2].hz"), ==, 1000);
  g_assert_cmpfloat_with_epsilon(outcome.number("$.rejection[2].front_microphone_db"), 9.3, 0.1);
  g_assert_cmpfloat(outcome.number("$.rejection[2].front_beam_db"), >, 20);

  dualmic_ok({"design-beams", "-o", "table.profile", "--table", "table.csv"});
  for (const char* file : {"chirps.profile", "table.profile"}) {
    const auto [frequencies, angles, front, rear] = load_profile(file).directivity;
    g_assert_cmpuint(angles.size(), ==, 12);
    for (std::size_t i = 0; i < front.size(); ++i) {
      const double hz = frequencies[i / angles.size()];
      const double degrees = angles[i % angles.size()];
      g_assert_cmpfloat_with_epsilon(std::abs(front[i]), std::abs(capsule(0, degrees, hz)), 0.02);
      g_assert_cmpfloat(std::abs(rear[i] - front[i] * capsule(1, degrees, hz) / capsule(0, degrees, hz)), <,
                        0.03);
    }
  }

  // With that profile, the element's beam rejects a second talker behind.
  Scene scene = quiet_scene(record_at(speech(), 0));
  scene.add_noise(record_at(speech(3), 180), 5);
  save_wav("two.mix.wav", scene.mixture());
  save_wav("two.speech.wav", scene.speech);
  const Outcome beam = dualmic_ok({"evaluate", "--json", "-e", back_to_back, "--post-filter", "none",
                                   "--spatial-filter", "false", "--profile", "chirps.profile", "two"});
  g_assert_cmpfloat(beam.number("$.scenes[0].snr_gain_db"), >, 10);
  g_assert_cmpfloat_with_epsilon(beam.number("$.scenes[0].speech_gain_db"), 0, 0.5);
}

void design_beams_refuses_bad_input() {
  const Workspace workspace;
  dualmic_ok({"design-beams", "--write-chirp", "chirp.wav"});
  const Mono chirp = tool::read_mono("chirp.wav", rate).samples;
  Stereo ahead = record_at(chirp, 0);
  save_wav("0.wav", ahead);
  save_wav("180.wav", record_at(chirp, 180));
  save_wav("talk-90.wav", record_at(speech(), 90));
  save_wav("cut-90.wav", record_at(slice(chirp, 0, rate * 3 / 2), 90));
  std::ranges::transform(ahead.samples, ahead.samples.begin(),
                         [](float sample) { return clamp(9 * sample, -1, 1); });
  save_wav("loud.wav", ahead);
  const auto refused = [](Words words, const char* cause, int status = 1) {
    words.insert(words.begin(), {"design-beams", "-o", "p", "--plot", "p.png"});
    expect_refusal(words, cause, status);
  };
  refused({"0.wav"}, "within 30 degrees of 180");
  refused({"0.wav", "talk-90.wav"}, "talk-90.wav: the chirp is not in this recording");
  refused({"0.wav", "cut-90.wav"}, "cut-90.wav: the recording misses");
  refused({"--angles", "0", "loud.wav"}, "loud.wav: the recording is clipped");
  refused({"--angles", "0,0", "0.wav", "180.wav"}, "two different values");
  refused({"--primary-channel", "1", "0.wav", "180.wav"}, "swap them");
  refused({"--table", "0.wav"}, "0.wav: not UTF-8");
  refused({"loud.wav"}, "give --angles", 2);
  refused({"--angles", "0", "0.wav", "180.wav"}, "1 angles for 2", 2);
  refused({}, "give one of", 2);
}

// Against a talker behind, the ideal gain is nearly all or nothing, so a filter that starts off must come on.
void tune_finds_what_the_element_then_uses() {
  const Workspace workspace;
  const Words files = speech_files();
  dualmic_ok({"simulate", "-o", "s", "-d", "back-to-back", "--t60", "0", "--noise", files[2],
              "--noise-direction", "180", "--snr", "0", files[0], files[3]});
  const Outcome tuned =
      dualmic_ok({"tune", "--json", "-o", "p", "--features", "bin-level", "--bin-level-gain", "1",
                  "--frame-level-gain", "1", "--post-filter", "none", "s"});
  const double gain = tuned.number("$.features[1].gain");
  g_assert_cmpfloat(gain, <, 0.5);
  g_assert_cmpfloat(tuned.number("$.features[0].gain"), ==, 1);
  g_assert_cmpfloat(tuned.number("$.errors[1].after"), <, 0.7 * tuned.number("$.errors[1].before"));

  const Outcome loaded = dualmic_ok({"evaluate", "--json", "-e", back_to_back, "--profile", "p", "s"});
  const Outcome typed =
      dualmic_ok({"evaluate", "--json", "-e", back_to_back, "--post-filter", "none", "--frame-level-gain",
                  "1", "--bin-level-gain", formatted("%.3f", gain), "--bin-level-time-constant",
                  formatted("%.3f", tuned.number("$.features[1].time_constant")), "s"});
  g_assert_cmpstr(loaded.out.c_str(), ==, typed.out.c_str());

  expect_refusal({"tune", "-o", "q", "--features", "bin-level,pitch", "s"}, "unknown feature 'pitch'", 2);
  expect_refusal({"tune", "-o", "q", "-e", "dualmic-mvdr", "s"}, "only", 2);
  expect_refusal({"tune", "-o", "p", "--force", "--profile", "p", "s"}, "never overwritten");
  const Mono word = slice(speech(), 0, rate);
  save_wav("short.mix.wav", stereo_of(word, word));
  save_wav("short.speech.wav", stereo_of(word, word));
  expect_refusal({"tune", "-o", "q", "short"}, "short: a scene needs at least 2 s");
}

// With no noise the ideal gain is 1, whatever the beam does as it learns of the capsules' mismatch. A filter
// whose features are all off gives just that.
void the_target_of_tuning_comes_from_one_beam() {
  const Workspace workspace;
  dualmic_ok({"simulate", "-o", "s", "--device", "back-to-back", "--noise", "none", "--lead-in", "0",
              speech_files()[0]});
  for (const float mismatch : {0.5F, 2.0F}) {
    offline::Stereo speech = tool::read_stereo("s.speech.wav");
    for (std::size_t i = 0; i < speech.frames(); ++i) {
      speech.at(i, 1) *= mismatch;
    }
    Settings settings = Settings::defaults(Method::back_to_back);
    settings.back_to_back.frame_level_gain = settings.back_to_back.bin_level_gain = 1;
    offline::WienerError error(settings, {}, speech.rate);
    error.add_scene(reader_of(speech, speech));
    g_assert_cmpfloat(error.measure(settings).training, <, 1e-5);
  }
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/evaluate/figures", evaluate_reports_what_an_element_does);
  g_test_add_func("/evaluate/bad-input", evaluate_refuses_bad_input);
  g_test_add_func("/estimate-air/sparse-response", estimate_air_recovers_a_sparse_response);
  g_test_add_func("/estimate-air/bad-input", estimate_air_refuses_bad_input);
  g_test_add_func("/design-beams/known-pattern", design_beams_measures_a_known_pattern);
  g_test_add_func("/design-beams/bad-input", design_beams_refuses_bad_input);
  g_test_add_func("/tune/result-is-used", tune_finds_what_the_element_then_uses);
  g_test_add_func("/tune/one-beam", the_target_of_tuning_comes_from_one_beam);
  return g_test_run();
}
