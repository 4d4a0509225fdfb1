// Which value wins: the default, the profile's, the preset's or the user's.
#include <glib.h>

#include "engine/warnings.h"
#include "settings/parameters.h"
#include "settings/presets.h"
#include "support/errors.h"
#include "support/scene_edits.h"

namespace {

using namespace dualmic;
using Tuning = std::vector<std::pair<std::string, double>>;

// Some valid value that is not the default.
double other_value(const Parameter& parameter) {
  if (parameter.field.type == ParameterType::channel_pair) {
    return static_cast<double>(ChannelPair(2, 5));
  }
  if (parameter.field.type == ParameterType::real) {
    return parameter.default_value == parameter.maximum ? parameter.minimum : parameter.maximum;
  }
  return parameter.default_value == 0 ? 1 : 0;
}

void the_user_beats_a_profile_even_with_a_default_value() {
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    for (const Parameter& parameter : parameters(method)) {
      const Tuning tuning{{parameter.name, other_value(parameter)}};
      Settings settings = Settings::defaults(method);
      g_assert_cmpfloat(parameter.field.get(with_tuning(settings, tuning)), ==, other_value(parameter));
      set_parameter(settings, parameter.name, parameter.default_value);
      g_assert_cmpfloat(parameter.field.get(with_tuning(settings, tuning)), ==, parameter.default_value);
    }
  }
}

void a_preset_beats_a_profile() {
  Settings settings = Settings::defaults(Method::back_to_back);
  apply_preset(settings, "paper");
  const Settings tuned =
      with_tuning(settings, Tuning{{"bin-delay-gain", 0.5}, {"bin-level-gain", 0.7}, {"beam-width", 90}});
  g_assert_cmpfloat(tuned.back_to_back.bin_delay_gain, ==, 1);
  g_assert_cmpfloat(tuned.back_to_back.bin_level_gain, ==, 0.19);
  g_assert_cmpfloat(tuned.back_to_back.beam_width, ==, 90);
}

void the_paper_presets_hold_the_papers_constants() {
  Settings mvdr = Settings::defaults(Method::mvdr);
  apply_preset(mvdr, "paper");
  g_assert_true(mvdr.frame_duration == 0.025 && mvdr.overlap == 0.75 && mvdr.mvdr.gate_threshold == 30);
  g_assert_true(mvdr.mvdr.process_noise == 2 && mvdr.mvdr.prior_pull == 0 &&
                mvdr.mvdr.leak_compensation == 0);
  g_assert_true(mvdr.mvdr.noise_estimator == mvdr::NoiseEstimatorKind::mc_spp);
  Settings pair = Settings::defaults(Method::back_to_back);
  apply_preset(pair, "paper");
  const backtoback::Tuning& gains = pair.back_to_back;
  g_assert_true(gains.frame_level_gain == 0 && gains.bin_level_gain == 0.19 && gains.frame_delay_gain == 1 &&
                gains.bin_delay_gain == 1);
  g_assert_true(gains.level_smoothing == 0 && gains.talker_weight == 1 && !gains.match_capsules);
}

void no_preset_changes_what_the_user_has_set() {
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    for (const Parameter& parameter : parameters(method)) {
      for (const double value : {parameter.default_value, other_value(parameter)}) {
        Settings settings = Settings::defaults(method);
        set_parameter(settings, parameter.name, value);
        for (const Preset& preset : presets(method)) {
          apply_preset(settings, preset.name);
          g_assert_cmpfloat(parameter.field.get(settings), ==, value);
        }
      }
    }
  }
}

void a_preset_undoes_the_one_before() {
  Settings settings = Settings::defaults(Method::mvdr);
  apply_preset(settings, "paper");
  g_assert_true(settings.frame_duration == 0.025 && settings.post_filter == PostFilterKind::none);
  apply_preset(settings, "recognition");
  g_assert_true(settings.frame_duration == 0.032 && settings.post_filter == PostFilterKind::learned);
  g_assert_cmpfloat(settings.max_attenuation, ==, 12);
  g_assert_cmpfloat(with_tuning(settings, Tuning{{"overlap", 0.8}}).overlap, ==, 0.8);
}

void tuning_must_be_in_the_element_s_own_range() {
  const Tuning tuning{{"mic-spacing", 0}, {"prior-pull", 1}};
  g_assert_cmpfloat(with_tuning(Settings::defaults(Method::mvdr), tuning).mvdr.prior_pull, ==, 1);
  test::expect_error([&] { with_tuning(Settings::defaults(Method::back_to_back), tuning); },
                     "mic-spacing must be a number from 0.002");
}

void input_channels_are_two_different_ones() {
  Settings settings = Settings::defaults(Method::mvdr);
  set_parameter(settings, "input-channels", "7, 2");
  g_assert_true((settings.input_channels.both() == std::array{7, 2}));
  for (const char* text : {"", "1", "1,1", "0,8", "0,1,2", "-1,0", "0;1", "10,1"}) {
    test::expect_error([&] { set_parameter(settings, "input-channels", text); }, "two different channels");
  }
}

void an_aim_that_cannot_work_is_told_once() {
  for (const auto& [name, value] : {std::pair{"direction", "90"}, {"voices", "aimed"}}) {
    Settings settings = Settings::defaults(Method::mvdr);
    set_parameter(settings, name, value);
    const Enhancer enhancer(settings, {}, 16000);
    Warnings warnings;
    g_assert_true(warnings.next(enhancer).value_or("").starts_with(name));
    g_assert_false(warnings.next(enhancer).has_value());
  }
  g_assert_false(Warnings().next(Enhancer(test::aimed_at(90), {}, 16000)).has_value());
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/settings/user-over-profile", the_user_beats_a_profile_even_with_a_default_value);
  g_test_add_func("/settings/preset-over-profile", a_preset_beats_a_profile);
  g_test_add_func("/settings/user-over-preset", no_preset_changes_what_the_user_has_set);
  g_test_add_func("/settings/preset-after-preset", a_preset_undoes_the_one_before);
  g_test_add_func("/settings/tuning-ranges", tuning_must_be_in_the_element_s_own_range);
  g_test_add_func("/settings/input-channels", input_channels_are_two_different_ones);
  g_test_add_func("/settings/conflicts", an_aim_that_cannot_work_is_told_once);
  g_test_add_func("/settings/paper-presets", the_paper_presets_hold_the_papers_constants);
  return g_test_run();
}
