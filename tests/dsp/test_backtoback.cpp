// What the back-to-back method does to sound from each direction.
#include <glib.h>

#include <algorithm>

#include "settings/parameters.h"
#include "settings/presets.h"
#include "support/spoken_scene.h"
#include "support/whole_scene.h"
#include "tools/analysis/calibration.h"
#include "tools/simulation/scene.h"
#include "tools/simulation/setups.h"

namespace dualmic::offline {
namespace {

using backtoback::Look;
using std::numbers::pi;
using test::diffuse_noise;
using test::enhance;

constexpr int rate = 16000;
constexpr std::array post_filters{PostFilterKind::none, PostFilterKind::omlsa, PostFilterKind::learned};
constexpr Device cardioids{0.012, 0.7, 0.5};
constexpr Device weak_capsules{0.0096, 0.92, 0.8};

Settings looking(Look look, PostFilterKind post_filter = PostFilterKind::none) {
  Settings settings = Settings::defaults(Method::back_to_back);
  settings.post_filter = post_filter;
  settings.back_to_back.look = look;
  return settings;
}

struct Source {
  double degrees = 0;
  Device device = Device::back_to_back();
  double t60 = 0;
  double mismatch_db = 0;  // of the rear capsule
  int sample_rate = rate;
};

Stereo heard(const Mono& sound, const Source& source) {
  Random random(1);
  const Room room = source.t60 > 0 ? Room::random(source.t60, random) : Room::free_field();
  Stereo result =
      convolve(sound, point_response(source.device, room, {source.degrees, 0.7}, source.sample_rate, random),
               sound.size());
  for (std::size_t i = 0; i < result.frames(); ++i) {
    result.at(i, 1) *= static_cast<float>(amplitude_from_db(source.mismatch_db));
  }
  return result;
}

const Mono& speech() {
  static const Mono sentence = test::sentence(4);
  return sentence;
}

Mono tones(std::initializer_list<double> frequencies, double seconds) {
  Mono sound(static_cast<std::size_t>(seconds * rate));
  for (const double hz : frequencies) {
    for (std::size_t i = 0; i < sound.size(); ++i) {
      sound[i] += static_cast<float>(0.05 * std::sin(2 * pi * hz * static_cast<double>(i) / rate));
    }
  }
  return sound;
}

double gain_db(std::span<const float> before, std::span<const float> after) {
  return db_from_power(energy(after) / energy(before));
}

// Over the louder microphone.
double gain_db(const Stereo& input, const Settings& settings, const Profile& profile = {}) {
  const double gain =
      gain_db(input.channel(input.power(0) > input.power(1) ? 0 : 1), enhance(input, settings, profile));
  g_test_message("%.1f dB", gain);
  return gain;
}

void polar_response_of_each_look() {
  // Not exactly 90 degrees, where the two channels are one microphone twice.
  for (const int degrees : {0, 15, 30, 60, 80, 100, 120, 150, 180, 210, 260, 280, 330}) {
    const Stereo input = heard(speech(), {.degrees = 1.0 * degrees});
    const int off_front = std::min(degrees, 360 - degrees);
    const std::pair<Look, int> off_axis[] = {{Look::front, off_front},
                                             {Look::rear, 180 - off_front},
                                             {Look::both, std::min(off_front, 180 - off_front)}};
    for (const auto& [look, angle] : off_axis) {
      const double gain = gain_db(input, looking(look));
      if (angle <= 30) {
        g_assert_cmpfloat_with_epsilon(gain, 0, 1);
      } else if (angle >= 80) {
        g_assert_cmpfloat(gain, <, angle >= 150 ? -25 : angle > 90 ? -15 : -3);
      }
    }
  }
}

void every_rate_keeps_the_front_and_rejects_the_rear() {
  for (const int sample_rate : {8000, 44100, 96000}) {
    const Mono sound = test::sentence(4, sample_rate);
    g_assert_cmpfloat(gain_db(heard(sound, {.degrees = 0, .sample_rate = sample_rate}), looking(Look::front)),
                      >, -1);
    g_assert_cmpfloat(
        gain_db(heard(sound, {.degrees = 180, .sample_rate = sample_rate}), looking(Look::front)), <, -25);
  }
}

// The talker ahead, through the front look and through the rear one.
std::pair<double, double> kept_and_rejected(const Source& source, double pattern) {
  const Stereo ahead = heard(speech(), source);
  const auto gain = [&](Look look) {
    Settings settings = looking(look);
    settings.back_to_back.pattern = pattern;
    return gain_db(ahead.channel(0), enhance(ahead, settings));
  };
  const double kept = gain(Look::front);
  const double rejected = gain(Look::rear) - source.mismatch_db;
  g_test_message("pattern %.2f, T60 %.1f s, %+.0f dB: %.1f and %.1f dB", source.device.high_pattern,
                 source.t60, source.mismatch_db, kept, rejected);
  return {kept, rejected};
}

void other_capsules_and_mismatch_keep_the_talker() {
  const double default_pattern = looking(Look::front).back_to_back.pattern;
  for (const double t60 : {0.0, 0.3}) {
    for (const double mismatch_db : {-3, 0, 3}) {
      for (const Device& device : {Device::back_to_back(), weak_capsules}) {
        const auto [kept, rejected] = kept_and_rejected({0, device, t60, mismatch_db}, default_pattern);
        g_assert_cmpfloat(kept, >, -3);
        g_assert_cmpfloat(rejected, <, -15);
      }
      g_assert_cmpfloat(kept_and_rejected({0, cardioids, t60, mismatch_db}, default_pattern).first, >, -3);
    }
  }
}

void cardioids_work() {
  for (const double mismatch_db : {-3, 0, 3}) {
    const auto [kept, rejected] = kept_and_rejected({0, cardioids, 0.3, mismatch_db}, 0.5);
    g_assert_cmpfloat(kept, >, -4);  // 2 dB of the loss is reverberation
    g_assert_cmpfloat(rejected, <, -12);
  }
}

void a_sudden_mismatch_is_followed() {
  constexpr std::size_t jump = 5 * rate;
  Random random(3);
  Scene scene = quiet_scene(heard(test::sentence(0), {.t60 = 0.3}));
  const std::size_t frames = scene.speech.frames();
  scene.add_noise(
      diffuse_noise(steady_noise(500, rate, frames, random), Device::back_to_back(), rate, frames, random),
      20);
  const Stereo matched = scene.mixture();
  const Mono expected = enhance(matched, looking(Look::front));
  for (const double mismatch_db : {-9, 6, 9}) {
    Stereo input = matched;
    for (std::size_t i = jump; i < frames; ++i) {
      input.at(i, 1) *= static_cast<float>(amplitude_from_db(mismatch_db));
    }
    const Mono output = enhance(input, looking(Look::front));
    const double gain =
        gain_db(std::span(expected).subspan(jump + rate), std::span(output).subspan(jump + rate));
    g_test_message("%.1f dB", gain);
    g_assert_cmpfloat(gain, >, -5);
  }
}

void close_omnis_work() {
  Settings settings = looking(Look::front);
  settings.mic_spacing = 0.02;
  settings.back_to_back.pattern = 1;
  for (const double mismatch_db : {-3, 0, 3}) {
    const Stereo ahead = heard(speech(), {0, Device::omnis(0.02), 0, mismatch_db});
    const Stereo behind = heard(speech(), {180, Device::omnis(0.02), 0, mismatch_db});
    const double kept = gain_db(ahead.channel(0), enhance(ahead, settings));
    const double rejected = gain_db(behind.channel(0), enhance(behind, settings));
    g_test_message("%.1f and %.1f dB", kept, rejected);
    g_assert_cmpfloat(kept, >, -2);
    g_assert_cmpfloat(rejected, <, -12);
  }
}

// A profile may be of this very unit, with its mismatch, or of another of the same model.
void calibration_serves_both_looks() {
  for (const auto& [calibrated_db, running_db] : {std::pair{3, 3}, {-3, -3}, {0, 3}, {0, -3}}) {
    Calibration front;
    Calibration rear;
    front.add_take(heard(test::sentence(3), {0, weak_capsules, 0.2, 1.0 * calibrated_db}), "front");
    rear.add_take(heard(test::sentence(3), {180, weak_capsules, 0.2, 1.0 * calibrated_db}), "rear", 1);
    for (const Profile& profile :
         {Profile{.talker = front.prior()}, Profile{.talker = front.prior(), .rear_talker = rear.prior()}}) {
      for (const int side : {0, 1}) {
        const Stereo input = heard(speech(), {180.0 * side, weak_capsules, 0.2, 1.0 * running_db});
        const auto gain = [&](int look) {
          return gain_db(input.channel(side),
                         enhance(input, looking(look == 0 ? Look::front : Look::rear), profile));
        };
        const double kept = gain(side);
        const double rejected = gain(1 - side) - (side == 0 ? running_db : -running_db);
        g_test_message("%d then %d dB, side %d: %.1f and %.1f dB", calibrated_db, running_db, side, kept,
                       rejected);
        g_assert_cmpfloat(kept, >, -3.5);
        g_assert_cmpfloat(rejected, <, kept - 8);
      }
    }
  }
}

void lasting_sound_from_the_look_direction_passes() {
  constexpr int seconds = 30;
  Random random(2);
  Settings music = looking(Look::front);
  apply_preset(music, "music");
  for (const Mono& sound :
       {tones({110}, seconds), tones({1000}, seconds), tones({220, 277, 330, 1760, 2637}, seconds),
        steady_noise(500, rate, seconds * rate, random)}) {
    Scene scene = quiet_scene(heard(sound, {}));
    scene.add_noise(sensor_noise(rate, sound.size(), random), 50);
    const Stereo input = scene.mixture();
    const Mono before = input.channel(0);
    for (const Settings& settings : {looking(Look::front), music}) {
      const Mono after = enhance(input, settings);
      const double gain = gain_db(std::span(before).last(rate), std::span(after).last(rate));
      g_test_message("%.1f dB", gain);
      g_assert_cmpfloat_with_epsilon(gain, 0, 1.5);
    }
  }
}

void both_puts_each_talker_on_their_side() {
  for (const PostFilterKind post_filter : post_filters) {
    for (const int side : {0, 1}) {
      const Stereo input = heard(speech(), {.degrees = 180.0 * side});
      Enhancer enhancer(looking(Look::both, post_filter), {}, rate);
      const Stereo output{rate, enhance(enhancer, input, 2)};
      g_assert_cmpfloat_with_epsilon(db_from_power(output.power(side) / input.power(side)), 0, 2);
      g_assert_cmpfloat(db_from_power(output.power(1 - side) / output.power(side)), <, -15);
    }
  }
}

void both_never_mixes_louder_than_the_input() {
  Settings beams_alone = looking(Look::both);
  apply_preset(beams_alone, "recognition");
  for (const Device& device : {Device::back_to_back(), Device::omnis(0.0096)}) {
    for (const double degrees : {0, 60, 80}) {
      g_assert_cmpfloat(gain_db(heard(speech(), {degrees, device}), beams_alone), <, 0.5);
    }
  }
}

// The look takes each value in turn, for equal parts of the input.
Mono while_switching(const Stereo& input, std::initializer_list<Look> looks, PostFilterKind post_filter) {
  Enhancer enhancer(looking(*looks.begin(), post_filter), {}, rate);
  const std::size_t part = input.frames() / looks.size();
  Mono output(part * looks.size());
  const float* next = input.samples.data();
  std::size_t written = 0;
  for (const Look look : looks) {
    enhancer.update(looking(look, post_filter));
    written += enhancer.process(next, part, output.data() + written, 1);
    next += 2 * part;
  }
  enhancer.drain(output.data() + written, 1);
  return output;
}

void switching_makes_no_click() {
  Stereo input = heard(tones({300}, 3), {});
  input.add(heard(tones({440}, 3), {.degrees = 180}));
  const Mono output = while_switching(
      input, {Look::front, Look::rear, Look::both, Look::front, Look::both, Look::rear, Look::front},
      PostFilterKind::none);
  // The third difference leaves 0.00034 of the two tones, and 0.05 of a step as high as one of them.
  for (std::size_t i = rate / 4; i < output.size() - rate / 4; ++i) {
    g_assert_cmpfloat(std::abs(output[i] - 3 * output[i - 1] + 3 * output[i - 2] - output[i - 3]), <, 0.001);
  }
}

void the_newly_chosen_talker_is_heard_at_once() {
  const Stereo input = heard(test::sentence(1), {.degrees = 180, .t60 = 0.2});
  const auto just_after = [](const Mono& sound) {
    return std::span(sound).subspan(sound.size() / 2, rate / 4);
  };
  for (const PostFilterKind post_filter : post_filters) {
    const Mono all_along = enhance(input, looking(Look::rear, post_filter));
    for (const Look look : {Look::rear, Look::both}) {
      const Mono switched = while_switching(input, {Look::front, look}, post_filter);
      const double gain = gain_db(just_after(all_along), just_after(switched));
      g_test_message("%.1f dB", gain);
      g_assert_cmpfloat_with_epsilon(gain, 0, 2);
    }
  }
}

}  // namespace
}  // namespace dualmic::offline

int main(int argc, char** argv) {
  using namespace dualmic::offline;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/polar/each-look", polar_response_of_each_look);
  g_test_add_func("/polar/every-rate", every_rate_keeps_the_front_and_rejects_the_rear);
  g_test_add_func("/device/other-capsules-and-mismatch", other_capsules_and_mismatch_keep_the_talker);
  g_test_add_func("/device/cardioids", cardioids_work);
  g_test_add_func("/device/sudden-mismatch", a_sudden_mismatch_is_followed);
  g_test_add_func("/device/close-omnis", close_omnis_work);
  g_test_add_func("/device/calibration", calibration_serves_both_looks);
  g_test_add_func("/music/lasting-sound", lasting_sound_from_the_look_direction_passes);
  g_test_add_func("/both/sides", both_puts_each_talker_on_their_side);
  g_test_add_func("/both/mix", both_never_mixes_louder_than_the_input);
  g_test_add_func("/switch/no-click", switching_makes_no_click);
  g_test_add_func("/switch/heard-at-once", the_newly_chosen_talker_is_heard_at_once);
  return g_test_run();
}
