// What dualmic-mvdr does to real speech in simulated rooms, judged on the known parts of each scene.
#include <glib.h>

#include <numeric>

#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "settings/presets.h"
#include "support/errors.h"
#include "support/scene_edits.h"
#include "tools/analysis/calibration.h"
#include "tools/analysis/enhance.h"
#include "tools/analysis/frames.h"

namespace {

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;

Settings aimed(PostFilterKind post_filter) {
  Settings settings = aimed_at(90);
  settings.post_filter = post_filter;
  return settings;
}

Scene with_interferer(std::uint64_t seed) {
  Scene scene = spoken_scene({.snr_db = 25});
  Random random(seed);
  const Stereo response = point_response(Device::omnis(0.07), Room::free_field(), {20, 1}, 16000, random);
  // Mostly from 2 to 4 kHz, where 7 cm tells the two directions well apart.
  Mono hiss = resample(sensor_noise(8000, 8000, random).channel(0), 8000, 16000);
  std::adjacent_difference(hiss.begin(), hiss.end(), hiss.begin());
  scene.add_noise(point_noise(hiss, response, scene.speech.frames(), random), 0);
  return scene;
}

void every_estimator_cancels_a_point_source() {
  const Scene scene = with_interferer(1);
  for (const char* estimator : {"ekf", "evd", "cw", "cs", "fixed"}) {
    Settings settings = aimed(PostFilterKind::none);
    set_parameter(settings, "rtf-estimator", estimator);
    const Outcome outcome(scene, settings);
    g_assert_cmpfloat(outcome.noise_db(1, 7), <, -5);
    g_assert_cmpfloat(std::abs(outcome.speech_db(1, 7)), <, 1.5);
  }
}

void the_beam_reduces_white_noise_from_one_place_in_a_room() {
  Scene scene = spoken_scene({.snr_db = 25});
  Random random(1);
  const Stereo response =
      point_response(Device::omnis(0.07), Room::random(0.2, random), {20, 1}, 16000, random);
  scene.add_noise(
      point_noise(sensor_noise(16000, 16000, random).channel(0), response, scene.speech.frames(), random), 0);
  // The least that any beam can leave which passes a talker at broadside: det / blocked power in each bin.
  const Framing framing = Framing::nearest(16000, 0.032, 0.5);
  std::vector<Covariance> noise(framing.bins());
  for_each_frame(scene.noise, framing, [&](const Frame& frame) {
    for (int k = 0; k < framing.bins(); ++k) {
      noise[k] = noise[k] + outer_product(frame.spectra[0][k], frame.spectra[1][k]);
    }
  });
  double heard = 0;
  double least = 0;
  for (const Covariance& bin : noise) {
    heard += bin.first;
    least += determinant(bin) / blocked_power(bin, {1, 0});
  }
  const Outcome outcome(scene, aimed(PostFilterKind::none));
  // The real one must learn the noise through the speech, and eases off to spare the talker's reverberation.
  g_assert_cmpfloat(outcome.noise_db(1, 7), <, db_from_power(least / heard) / 2);
  g_assert_cmpfloat(std::abs(outcome.speech_db(1, 7)), <, 1.5);
}

void the_kalman_filter_follows_a_talker_whom_the_prior_misses() {
  const Framing framing = Framing::nearest(16000, 0.032, 0.5);
  mvdr::Beamformer beamformer(framing, framing.bins(), mvdr::tracking_alone);
  mvdr::Tuning tuning = Settings::defaults(Method::mvdr).mvdr;
  tuning.process_noise = 0.1;
  beamformer.update(tuning);
  Prior broadside(framing.bins());
  broadside.model({0.07, 90}, framing);
  beamformer.aim(&broadside);
  Presence talker(framing.bins());
  talker.talker.fill(1);
  Random random(1);
  for (const float gain : {0.5F, -0.8F}) {
    const Mono sound = sensor_noise(16000, 32000, random).channel(0);
    for_each_frame(convolve(sound, {16000, {1, gain}}, sound.size()), framing,
                   [&](const Frame& frame) { beamformer.steer(frame.spectra[0], frame.spectra[1], talker); });
    g_assert_cmpfloat_with_epsilon(beamformer.beam().rtf[100].re, gain, 0.05);
  }
}

void a_new_aim_forgets_the_old_talker() {
  const Framing framing = Framing::nearest(16000, 0.032, 0.5);
  mvdr::Beamformer beamformer(framing, framing.bins(), mvdr::tracking_with_network);
  beamformer.update(Settings::defaults(Method::mvdr).mvdr);
  Presence presence(framing.bins());
  const auto hear = [&](const Frame& frame) {
    beamformer.steer(frame.spectra[0], frame.spectra[1], presence);
  };
  presence.talker.fill(1);
  for_each_frame(spoken_scene({.place = {30, 0.5}, .seconds = 3}).mixture(), framing, hear);
  Prior aim(framing.bins());
  aim.model({0.07, 150}, framing);
  beamformer.aim(&aim);
  presence.talker.fill(0);
  for_each_frame(spoken_scene({.seconds = 2}).noise, framing, hear);
  g_assert_cmpfloat(norm(beamformer.beam().rtf[40] - aim.mean[40]), <, 1e-3);
}

void the_published_chain_reduces_noise() {
  Settings settings = aimed(PostFilterKind::none);
  apply_preset(settings, "paper");
  const Outcome outcome(with_interferer(2), settings);
  g_assert_cmpfloat(outcome.speech_db(1, 7) - outcome.noise_db(1, 7), >, 2);
}

// The published filter has no pull, so it holds its RTF while the gate is shut, whatever its prior does.
void with_no_pull_the_rtf_stands_still_in_pauses() {
  const Framing framing = Framing::nearest(16000, 0.025, 0.75);
  Settings settings = Settings::defaults(Method::mvdr);
  apply_preset(settings, "paper");
  mvdr::McSpp tracker(framing);
  tracker.set_time_constants(0.192, 0.192);
  mvdr::Beamformer beamformer(framing, framing.bins(), mvdr::tracking_alone);
  beamformer.update(settings.mvdr);
  int held = 0;
  int moved = 0;
  for_each_frame(spoken_scene({.seconds = 3}).mixture(), framing, [&](const Frame& frame) {
    const ComplexBins before = beamformer.beam().rtf;
    tracker.track(frame.spectra[0], frame.spectra[1]);
    const Beam& beam = beamformer.steer(frame.spectra[0], frame.spectra[1], tracker);
    for (int k = 0; k < framing.bins(); ++k) {
      const bool same = norm(beam.rtf[k] - before[k]) == 0;
      g_assert_true(same || tracker.beta()[k] > 1000);
      ++(same ? held : moved);
    }
  });
  g_assert_true(held > 1000 && moved > 1000);
}

void clean_speech_is_not_cancelled() {
  for (const int seed : {1, 2, 3}) {
    const Scene scene = spoken_scene({.snr_db = 45, .seed = seed, .t60 = 0.15 * (seed + 1)});
    for (Settings settings : {aimed_at(90), Settings::defaults(Method::mvdr)}) {
      settings.post_filter = PostFilterKind::none;
      g_assert_cmpfloat(si_sdr(scene.speech.channel(0), enhance(scene.mixture(), settings)), >, 15);
    }
  }
}

void post_filters_follow_a_rise_in_noise() {
  const Scene steady = spoken_scene({.snr_db = 5, .seconds = 10});
  Scene scene = steady;
  scale_between(scene.noise, 0, 3, amplitude_from_db(-30));
  for (const auto kind : {PostFilterKind::omlsa, PostFilterKind::learned}) {
    const Outcome outcome(scene, aimed(kind));
    g_assert_cmpfloat(outcome.noise_db(7, 10), <, Outcome(steady, aimed(kind)).noise_db(7, 10) + 1.5);
    g_assert_cmpfloat(outcome.noise_db(7, 10), <, -6);
    g_assert_cmpfloat(outcome.speech_db(7, 10), >, -2);
  }
}

void speech_in_the_first_frame_is_kept() {
  Scene scene = spoken_scene({.snr_db = 25});
  for (Stereo* part : {&scene.speech, &scene.noise}) {
    part->samples.erase(part->samples.begin(), part->samples.begin() + 2L * 12000);
  }
  for (const auto kind : {PostFilterKind::none, PostFilterKind::omlsa, PostFilterKind::learned}) {
    g_assert_cmpfloat(Outcome(scene, aimed(kind)).speech_db(0, 2), >, -2);
  }
}

void built_in_profiles_suit_their_devices() {
  for (const char* name : {"close-talk", "far-talk", "laptop"}) {
    const auto& setup = find_named(setups, name, "setup");
    const Outcome outcome(spoken_scene({setup.device, setup.talker, 5}), Settings::defaults(Method::mvdr),
                          load_profile(name));
    g_assert_cmpfloat(outcome.speech_db(0, 7), >, -1.5);
    g_assert_cmpfloat(outcome.noise_db(0, 7), <, -6);
  }
}

void calibration_measures_a_known_rtf() {
  constexpr int delay = 3;
  Random random(1);
  Calibration calibration;
  for (const float gain : {0.4F, 0.6F}) {
    const Mono speech = sentence(0);
    Scene take = quiet_scene(convolve(speech, {16000, {1, 0, 0, 0, 0, 0, 0, gain}}, speech.size()));
    take.add_noise(sensor_noise(16000, speech.size(), random), 60);
    calibration.add_take(take.mixture(), "take");
  }
  const RtfPrior prior = calibration.prior();
  for (const double hz : {200, 1000, 3000, 5000}) {
    const RtfStatistics statistics = statistics_at(prior, hz);
    g_assert_cmpfloat(std::abs(statistics.mean - std::polar(0.5, -2 * G_PI * hz * delay / 16000)), <, 0.02);
    g_assert_cmpfloat_with_epsilon(statistics.between.trace(), 0.1 * 0.1, 0.003);  // eq. 18
    g_assert_cmpfloat(statistics.within.trace(), <, 0.002);                        // eq. 19
  }
  const double above = 9000;  // a profile from 16 kHz also serves higher rates
  const auto turned = statistics_at(prior, above).mean * std::polar(1.0, 2 * G_PI * above * delay / 16000);
  g_assert_cmpfloat(std::abs(std::arg(turned)), <, 0.2);
}

void calibration_refuses_bad_takes() {
  const auto refused = [](const Stereo& take, const char* cause) {
    expect_error([&] { Calibration().add_take(take, "take.wav"); }, cause);
  };
  const Mono speech = sentence(0);
  refused({16000, Mono(200)}, "take.wav: the take is shorter");
  refused({16000, Mono(64000)}, "take.wav: the take is silent");
  refused(convolve(speech, {16000, {1, 0}}, speech.size()), "one channel is silent");
  refused(convolve(speech, {16000, {1, 1}}, speech.size()), "mono");
  refused(convolve(speech, {16000, {1, -1}}, speech.size()), "mono");
  refused(spoken_scene({.snr_db = 3}).mixture(), "too noisy");
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/mvdr/estimators", every_estimator_cancels_a_point_source);
  g_test_add_func("/mvdr/paper", the_published_chain_reduces_noise);
  g_test_add_func("/mvdr/paper-has-no-pull", with_no_pull_the_rtf_stands_still_in_pauses);
  g_test_add_func("/mvdr/no-self-cancellation", clean_speech_is_not_cancelled);
  g_test_add_func("/mvdr/noise-rise", post_filters_follow_a_rise_in_noise);
  g_test_add_func("/mvdr/speech-first", speech_in_the_first_frame_is_kept);
  g_test_add_func("/mvdr/built-in-profiles", built_in_profiles_suit_their_devices);
  g_test_add_func("/calibration/known-rtf", calibration_measures_a_known_rtf);
  g_test_add_func("/calibration/bad-takes", calibration_refuses_bad_takes);
  g_test_add_func("/mvdr/point-source-in-a-room", the_beam_reduces_white_noise_from_one_place_in_a_room);
  g_test_add_func("/mvdr/tracking", the_kalman_filter_follows_a_talker_whom_the_prior_misses);
  g_test_add_func("/mvdr/new-aim", a_new_aim_forgets_the_old_talker);
  return g_test_run();
}
