#include <glib.h>

#include <numbers>
#include <random>

#include "core/error.h"
#include "support/errors.h"
#include "support/whole_scene.h"
#include "tools/analysis/resample.h"
#include "tools/simulation/scene.h"

namespace dualmic::offline {
namespace {

constexpr double turn = 2 * std::numbers::pi;

// Three seconds of gliding harmonics in syllables, with a pause.
Mono syllables(int rate) {
  Mono signal(3UL * rate);
  for (std::size_t i = 0; i < signal.size(); ++i) {
    const double t = static_cast<double>(i) / rate;
    double sum = 0;
    for (int h = 1; h <= 25 && (t < 1 || t >= 1.5); ++h) {
      sum += std::max(0.0, std::sin(turn * (2.5 * t + h / 40.0))) *
             std::sin(turn * h * (130 * t + 3 * t * t)) / h;
    }
    signal[i] = static_cast<float>(sum);
  }
  return signal;
}

Mono with_noise(Mono signal, double width) {
  std::minstd_rand engine(1);  // NOLINT(bugprone-random-generator-seed): the same noise on every run
  for (float& sample : signal) {
    sample += static_cast<float>(width * (static_cast<double>(engine()) / 2147483647 - 0.5));
  }
  return signal;
}

Mono tone(double cycles_per_sample, std::size_t count, double amplitude = 1) {
  Mono signal(count);
  for (std::size_t i = 0; i < count; ++i) {
    signal[i] = static_cast<float>(amplitude * std::sin(turn * cycles_per_sample * static_cast<double>(i)));
  }
  return signal;
}

// The scores are those of pystoi 0.4.1 for the same signals.
void stoi_agrees_with_pystoi() {
  struct Case {
    int rate;
    double noise, score;
  };
  for (const auto [rate, noise, score] :
       {Case{8000, 0.3, 0.97304}, {10000, 1, 0.93002}, {16000, 3, 0.86794}, {44100, 1, 0.96616}}) {
    const Mono clean = syllables(rate);
    g_assert_cmpfloat_with_epsilon(stoi(clean, with_noise(clean, noise), rate), score, 1e-4);
  }
}

// In two pieces, which meet inside a segment.
ComponentChange compare_components(Components before, Components after, int rate) {
  const auto first_of = [](Components& parts) {
    return Components{take_first(parts.speech, 777), take_first(parts.noise, 777)};
  };
  ComponentMeter meter(rate);
  meter.add(first_of(before), first_of(after));
  meter.add(before, after);
  return meter.change();
}

void measures_have_their_known_values() {
  const Mono clean = tone(0.01, 16000);
  Mono signal = tone(0.03, 16000, 0.05);
  for (std::size_t i = 0; i < clean.size(); ++i) {
    signal[i] -= 0.5F * clean[i];
  }
  g_assert_cmpfloat_with_epsilon(si_sdr(clean, signal), 20, 1e-3);
  g_assert_cmpfloat(si_sdr(clean, clean), ==, 200);
  g_assert_cmpfloat(si_sdr(clean, Mono(16000)), ==, -200);

  // In the second half nobody speaks and the noise is left alone, which only the overall figure may see.
  Components before{tone(0.05, 9600), tone(0.25, 9600)};
  Components after{tone(0.05, 9600, 0.8), tone(0.25, 9600, 0.08)};
  std::fill(before.speech.begin() + 4800, before.speech.end(), 0.0F);
  std::fill(after.speech.begin() + 4800, after.speech.end(), 0.0F);
  std::copy(before.noise.begin() + 4800, before.noise.end(), after.noise.begin() + 4800);
  const ComponentChange change = compare_components(before, after, 16000);
  g_assert_cmpfloat_with_epsilon(change.segmental_snr_gain, 20, 1e-3);
  g_assert_cmpfloat_with_epsilon(change.speech_distortion, 4, 1e-3);
  g_assert_cmpfloat_with_epsilon(change.speech_gain, db_from_power(0.64), 1e-3);
  g_assert_cmpfloat_with_epsilon(change.snr_gain, db_from_power(0.64 / 0.5032), 1e-3);
}

void silent_or_short_speech_is_refused() {
  const Mono silence(16000);
  const Mono sound = tone(0.01, 16000);
  test::expect_error([&] { si_sdr(silence, sound); }, "silent");
  test::expect_error([&] { stoi(silence, sound, 16000); }, "0.4 s");
  test::expect_error([&] { stoi(std::span(sound).first(4000), sound, 16000); }, "0.4 s");
  test::expect_error([&] { stoi({}, {}, 16000); }, "0.4 s");
  test::expect_error([&] { compare_components({silence, sound}, {silence, sound}, 16000); }, "silent");
}

void resampling_keeps_a_tone() {
  for (const int rate : {16000, 47995, 48001, 132300}) {
    const double ratio = rate / 48000.0;
    const Mono result = resample(tone(0.1, 3000), 48000, rate);
    const Mono expected = tone(0.1 / ratio, result.size());
    g_assert_cmpuint(result.size(), ==, static_cast<std::size_t>(std::ceil(3000 * ratio)));
    for (std::size_t i = 150; i + 150 < result.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(result[i], expected[i], 1e-3);
    }
  }
}

// Filters that came a hop early or late, or that the parts had steered, would not add up.
void components_add_up_to_the_output() {
  Random random(3);
  const Stereo response = point_response(Device::omnis(0.07), Room::free_field(), {90, 0.5}, 16000, random);
  Scene scene = quiet_scene(convolve(syllables(16000), response, 40001));
  scene.add_noise(sensor_noise(16000, 40001, random), 5);
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    const Settings settings = Settings::defaults(method);
    const EnhancedScene result = test::enhance_whole(scene.mixture(), scene.speech, settings);
    g_assert_true(result.mixture == test::enhance(scene.mixture(), settings));
    for (std::size_t i = 0; i < result.mixture.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(result.after.speech[i] + result.after.noise[i], result.mixture[i], 1e-4);
    }
  }
}

void the_reference_is_the_kept_microphone_without_its_offset() {
  const Mono talker = tone(1.0 / 32, 16000, 0.1);
  Stereo speech{16000, Mono(32000, 0.6F)};
  for (std::size_t i = 0; i < talker.size(); ++i) {
    speech.at(i, 1) += talker[i];
  }
  Settings settings = Settings::defaults(Method::back_to_back);
  g_assert_cmpfloat(energy(test::enhance_whole(speech, speech, settings).before.speech), <, 1e-3);
  settings.back_to_back.look = backtoback::Look::rear;
  g_assert_cmpfloat(si_sdr(talker, test::enhance_whole(speech, speech, settings).before.speech), >, 60);
}

}  // namespace
}  // namespace dualmic::offline

int main(int argc, char** argv) {
  using namespace dualmic::offline;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/metrics/stoi-agrees-with-pystoi", stoi_agrees_with_pystoi);
  g_test_add_func("/metrics/known-values", measures_have_their_known_values);
  g_test_add_func("/metrics/silent-or-short-speech", silent_or_short_speech_is_refused);
  g_test_add_func("/metrics/resampling-keeps-a-tone", resampling_keeps_a_tone);
  g_test_add_func("/metrics/components-add-up", components_add_up_to_the_output);
  g_test_add_func("/metrics/reference", the_reference_is_the_kept_microphone_without_its_offset);
  return g_test_run();
}
