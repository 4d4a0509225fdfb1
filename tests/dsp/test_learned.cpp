// The learned post-filter: how well it denoises, at any rate, framing and level.
#include <glib.h>

#include "support/stage.h"

namespace {

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;

void it_beats_omlsa_and_two_microphones_beat_one() {
  for (const int seed : {1, 2, 3}) {
    Stage stage(7, seed, Device::omnis(0.07), -10);
    stage.hiss({30, 1}, 0);
    stage.say(seed == 2 ? other_voice(4) : sentence(seed), {90, 0.5}, 0.5);
    const Stereo input = stage.mixture();
    Settings classical = nothing_set();
    classical.post_filter = PostFilterKind::omlsa;
    const double pair = stage.gain_db(enhance(input, nothing_set()));
    const double lone =
        stage.gain_db(enhance(convolve(input.channel(0), {16000, {1, 1}}, input.frames()), nothing_set()));
    g_assert_cmpfloat(pair, >, stage.gain_db(enhance(input, classical)) + 1.5);
    g_assert_cmpfloat(pair, >, lone + 0.3);
    g_assert_cmpfloat(lone, >, 4);
  }
}

void late_reverberation_is_reduced() {
  Random random(1);
  const Room room = Room::random(0.7, random);
  const Mono words = sentence(4);
  const Mono cut(words.begin(), words.begin() + 26000);  // in the middle of a word
  Stereo input = convolve(cut, point_response(Device::omnis(0.07), room, {90, 1.2}, 16000, random), 36000);
  input.add(sensor_noise(16000, input.frames(), random), 1e-5);
  const auto tail = [](const Mono& sound) { return energy(std::span(sound).subspan(26000 + 2400, 3200)); };
  g_assert_cmpfloat(db_from_power(tail(enhance(input, nothing_set())) / tail(input.channel(0))), <, -8);
}

void noise_goes_from_the_first_sample() {
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    const Stage stage(1, 1, method == Method::mvdr ? Device::omnis(0.07) : Device::back_to_back(), -10);
    for (const double duration : {0.016, 0.032}) {
      Settings settings = Settings::defaults(method);
      settings.frame_duration = duration;
      g_assert_cmpfloat(stage.left_db(enhance(stage.mixture(), settings), {0, 0.05}), <, -12);
    }
  }
}

// As the sound of many capture devices does.
void a_stream_that_fades_in_is_cleaned_as_well() {
  for (const int seed : {5, 6}) {
    Stage stage(4, seed, Device::omnis(0.07), -5);
    stage.say(sentence(1), {90, 0.5}, 0.6);
    Stereo fading = stage.mixture();
    scale_between(fading, 0, 0.02, 0.01);
    for (const double duration : {0.016, 0.032}) {
      Settings settings = nothing_set();
      settings.frame_duration = duration;
      g_assert_cmpfloat(stage.gain_db(enhance(fading, settings)), >,
                        stage.gain_db(enhance(stage.mixture(), settings)) - 0.05);
    }
  }
}

void the_kalman_filter_follows_a_moving_talker() {
  Stage stage(11, 1, Device::omnis(0.07), -20);
  stage.hiss({15, 1.5}, -5);
  stage.say(sentence(1), {90, 0.5}, 0.3);
  stage.say(sentence(4), {60, 0.5}, 3.5);
  stage.say(sentence(1), {120, 0.5}, 7.2);
  Settings fixed = aimed_at(90);
  fixed.mvdr.rtf_estimator = mvdr::RtfEstimatorKind::fixed;
  g_assert_cmpfloat(stage.gain_db(enhance(stage.mixture(), aimed_at(90))), >,
                    stage.gain_db(enhance(stage.mixture(), fixed)) + 0.2);
}

void max_attenuation_is_the_floor() {
  const Stage stage(3, 1, Device::omnis(0.07), -10);
  const Stereo twice = convolve(stage.mixture().channel(0), {16000, {1, 1}}, 3UL * 16000);
  for (const double db : {6, 12, 30}) {
    Settings settings = nothing_set();
    settings.max_attenuation = db;
    g_assert_cmpfloat_with_epsilon(stage.left_db(enhance(twice, settings), {1, 3}), -db, 1);
  }
}

// The noise changes from moment to moment, which a statistical model cannot follow.
Scene scene_with_bursts(int rate) {
  Scene scene = spoken_scene({.snr_db = 0, .rate = rate, .seconds = 5, .t60 = 0});
  for (int burst = 0; burst < 10; ++burst) {
    scale_between(scene.noise, 0.5 * burst, 0.5 * burst + 0.3, 0.2);
  }
  return scene;
}

void assert_cleaned(const Scene& scene, Settings settings) {
  const Mono speech = scene.speech.channel(0);
  const double before = si_sdr(speech, scene.mixture().channel(0));
  const double after = si_sdr(speech, enhance(scene.mixture(), settings));
  const Outcome outcome(scene, settings);
  settings.post_filter = PostFilterKind::omlsa;
  g_assert_cmpfloat(after, >, before + 3);
  g_assert_cmpfloat(after, >, si_sdr(speech, enhance(scene.mixture(), settings)) + 2);
  g_assert_cmpfloat(outcome.speech_db(0, 5), >, -1.5);
}

void works_at_every_rate_and_framing() {
  for (const int rate : {8000, 22050, 44100, 96000}) {
    assert_cleaned(scene_with_bursts(rate), nothing_set());
  }
  const Scene scene = scene_with_bursts(16000);
  for (const auto& [duration, overlap] :
       {std::pair{0.016, 0.875}, {0.016, 0.5}, {0.025, 0.75}, {0.064, 0.5}, {0.032, 0.875}}) {
    Settings settings = nothing_set();
    settings.frame_duration = duration;
    settings.overlap = overlap;
    assert_cleaned(scene, settings);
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

// Against the early sound, since the late reverberation is meant to go.
void distant_talkers_are_kept() {
  for (const int seed : {1, 2, 3}) {
    Stage stage(7, seed, Device::omnis(0.07), -22, 0.7);
    stage.say(sentence(seed - 1), {80, 2.5}, 0);
    g_assert_cmpfloat(stage.kept_db(enhance(stage.mixture(), nothing_set()), {0, 7}), >, -3);
    g_assert_cmpfloat(stage.kept_db(enhance(stage.mixture(), aimed_at(90)), {3, 7}), >, -3);
  }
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
  g_test_add_func("/learned/gain", it_beats_omlsa_and_two_microphones_beat_one);
  g_test_add_func("/learned/reverberation", late_reverberation_is_reduced);
  g_test_add_func("/learned/start", noise_goes_from_the_first_sample);
  g_test_add_func("/learned/fade-in", a_stream_that_fades_in_is_cleaned_as_well);
  g_test_add_func("/learned/moving", the_kalman_filter_follows_a_moving_talker);
  g_test_add_func("/learned/floor", max_attenuation_is_the_floor);
  g_test_add_func("/learned/rates-and-framings", works_at_every_rate_and_framing);
  g_test_add_func("/learned/level", level_does_not_matter);
  g_test_add_func("/learned/distant", distant_talkers_are_kept);
  g_test_add_func("/learned/long-pause", the_first_word_after_a_long_pause_is_whole);
  g_test_add_func("/learned/top-octave", the_top_octave_is_kept);
  return g_test_run();
}
