// The learned post-filter: its arithmetic against the trainer's, and what it must never do to a talker.
#include <glib.h>

#include "mask/neural/network.h"
#include "profile/built_in.h"
#include "support/scene_edits.h"

namespace {

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;

Settings nothing_set() { return Settings::defaults(Method::mvdr); }

// network-check.bin is written by the trainer, from its plain PyTorch model.
void inference_matches_the_trainer() {
  struct Record {
    learned::FeatureRows features;
    std::array<learned::Row, learned::outputs> outputs;
  };
  g_autofree gchar* bytes = nullptr;
  gsize size = 0;
  g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_DIST, "network-check.bin", nullptr), &bytes,
                                    &size, nullptr));
  g_assert_cmpuint(size, >=, 20 * sizeof(Record));
  learned::Network network;
  for (gsize at = 0; at < size; at += sizeof(Record)) {
    Record record{};
    std::memcpy(&record, bytes + at, sizeof record);
    const auto& outputs = network.step(record.features);
    for (int i = 0; i < learned::outputs * learned::band_count; ++i) {
      g_assert_cmpfloat_with_epsilon(outputs[i % learned::outputs][i / learned::outputs],
                                     record.outputs[i % learned::outputs][i / learned::outputs], 2e-3);
    }
  }
}

void assert_cleaned(const Outcome& outcome, double seconds) {
  g_assert_cmpfloat(outcome.speech_db(0, seconds), >, -1.5);
  g_assert_cmpfloat(outcome.noise_db(0, seconds), <, -3);
}

void works_at_every_rate_and_framing() {
  for (const int rate : {8000, 22050, 44100, 96000}) {
    assert_cleaned(Outcome(spoken_scene({.snr_db = 10, .rate = rate, .seconds = 4}), nothing_set()), 4);
  }
  const Scene scene = spoken_scene({.snr_db = 10, .seconds = 4});
  for (const auto& [duration, overlap] :
       {std::pair{0.016, 0.875}, {0.016, 0.5}, {0.025, 0.75}, {0.064, 0.5}, {0.032, 0.875}}) {
    Settings settings = nothing_set();
    settings.frame_duration = duration;
    settings.overlap = overlap;
    const Outcome outcome(scene, settings);
    g_assert_cmpfloat(outcome.speech_db(0, 4), >, -2.5);
    g_assert_cmpfloat(outcome.speech_db(0, 4) - outcome.noise_db(0, 4), >, 2);
  }
}

void level_does_not_matter() {
  const Scene scene = spoken_scene({.snr_db = 5, .seconds = 4});
  const Mono usual = enhance(scene.mixture(), nothing_set());
  for (const double dbfs : {-60, -6}) {
    Stereo input = scene.mixture();
    input.scale(amplitude_from_db(dbfs) / speech_level);
    g_assert_cmpfloat(si_sdr(usual, enhance(input, nothing_set())), >, 35);
  }
}

void distant_talkers_are_kept() {
  for (const int seed : {1, 2, 3}) {
    const Scene scene = spoken_scene({.place = {80, 2.5}, .snr_db = 15, .seed = seed, .t60 = 0.7});
    g_assert_cmpfloat(Outcome(scene, nothing_set()).speech_db(0, 7), >, -2);
    g_assert_cmpfloat(Outcome(scene, aimed_at(90)).speech_db(3, 7), >, -3);
  }
}

void a_wrong_prior_falls_back_to_denoising() {
  for (const double snr_db : {10, 25}) {
    const Scene scene = spoken_scene({.place = {140, 0.6}, .snr_db = snr_db, .seconds = 10});
    for (const Outcome& outcome :
         {Outcome(scene, aimed_at(0)), Outcome(scene, aimed_at(60)),
          Outcome(scene, nothing_set(), built_in_profile("close-talk").value_or(Profile{}))}) {
      g_assert_cmpfloat(outcome.speech_db(4, 10), >, -2);
      g_assert_cmpfloat(outcome.speech_db(4, 10) - outcome.noise_db(4, 10), >, snr_db < 20 ? 2 : 0);
    }
  }
}

// The first talker has the first five seconds; the second, who is the scene's noise, has the rest.
Scene taking_turns(Place second, double second_db) {
  Scene scene = spoken_scene({.snr_db = 30, .seconds = 12});
  scale_between(scene.speech, 5, 12, 0);
  Stereo other = spoken_scene({.place = second, .seed = 2, .seconds = 12}).speech;
  scale_between(other, 0, 5, 0);
  scene.noise.add(other, amplitude_from_db(second_db));
  return scene;
}

void a_direction_rejects_other_voices() {
  g_assert_cmpfloat(Outcome(taking_turns({15, 1}, -3), aimed_at(90)).noise_db(5, 12), <, -12);
}

void hands_over_to_the_next_talker() {
  g_assert_cmpfloat(Outcome(taking_turns({20, 0.3}, 4), nothing_set()).noise_db(5, 7), >, -2);
  g_assert_cmpfloat(Outcome(taking_turns({160, 1.2}, -8), nothing_set()).noise_db(8.5, 12), >, -2);
}

void the_first_word_after_a_long_pause_is_whole() {
  Scene scene = spoken_scene({.snr_db = 15, .seconds = 34});
  const Stereo opening = spoken_scene({.seconds = 4}).speech;  // its first word starts at 0.2 s
  scale_between(scene.speech, 4, 34, 0);
  std::ranges::copy(opening.samples, &scene.speech.at(30UL * 16000, 0));
  const Outcome outcome(scene, nothing_set());
  g_assert_cmpfloat(outcome.noise_db(10, 30), <, -25);
  g_assert_cmpfloat(outcome.speech_db(30, 30.4), >, -2);
}

// The recordings stop at 8 kHz, so the part from 4 to 8 kHz is mirrored above it.
void the_top_octave_is_kept() {
  constexpr int rate = 48000;
  const Scene scene = spoken_scene({.snr_db = 15, .rate = rate, .seconds = 6, .t60 = 0});
  Mono top = scene.speech.channel(0);
  const Mono low = resample(resample(top, rate, 8000), 8000, rate);
  for (std::size_t i = 0; i < top.size(); ++i) {
    top[i] =
        (top[i] - (i < low.size() ? low[i] : 0)) * std::cos(2 * G_PI * 16500 * static_cast<double>(i) / rate);
  }
  Scene parts = quiet_scene(convolve(top, {rate, {1, 1}}, top.size()));
  parts.noise = scene.mixture();
  g_assert_cmpfloat(Outcome(parts, aimed_at(90)).speech_db(0, 6), >, -2);

  Random random(1);
  Scene hissing = quiet_scene(scene.speech);
  scale_between(hissing.speech, 4, 6, 0);
  hissing.add_noise(sensor_noise(rate, top.size(), random), 10);
  g_assert_cmpfloat(Outcome(hissing, aimed_at(90)).noise_db(4.5, 6), <, -25);
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/learned/trainer", inference_matches_the_trainer);
  g_test_add_func("/learned/rates-and-framings", works_at_every_rate_and_framing);
  g_test_add_func("/learned/level", level_does_not_matter);
  g_test_add_func("/learned/distant", distant_talkers_are_kept);
  g_test_add_func("/learned/wrong-prior", a_wrong_prior_falls_back_to_denoising);
  g_test_add_func("/learned/other-voices", a_direction_rejects_other_voices);
  g_test_add_func("/learned/hand-over", hands_over_to_the_next_talker);
  g_test_add_func("/learned/long-pause", the_first_word_after_a_long_pause_is_whole);
  g_test_add_func("/learned/top-octave", the_top_octave_is_kept);
  return g_test_run();
}
