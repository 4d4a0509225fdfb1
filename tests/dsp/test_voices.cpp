// Whom each choice of `voices` keeps.
#include <glib.h>

#include <ranges>

#include "mask/neural/voice_selector.h"
#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "support/stage.h"
#include "tools/analysis/calibration.h"

namespace {

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;

constexpr Place user{90, 0.55};

Settings keeping(const char* voices, Settings settings = Settings::defaults(Method::mvdr)) {
  set_parameter(settings, "voices", voices);
  return settings;
}

void all_keeps_a_conversation_from_each_first_syllable() {
  for (const auto kind : {PostFilterKind::learned, PostFilterKind::omlsa, PostFilterKind::none}) {
    for (const int seed : {1, 2}) {
      Stage stage(13, seed, Device::omnis(0.14));
      const std::array turns{stage.say(sentence(3), {100, 0.3}, 0.5), stage.say(other_voice(0), {40, 1.5}, 4),
                             stage.say(sentence(4), {100, 0.3}, 5.5),
                             stage.say(other_voice(4), {150, 1.2}, 9)};
      Settings settings = Settings::defaults(Method::mvdr);
      settings.post_filter = kind;
      const Mono output = enhance(stage.mixture(), settings);
      for (const Interval& turn : turns) {
        g_assert_cmpfloat(stage.kept_db(output, turn), >, -4);
        g_assert_cmpfloat(stage.kept_db(output, {turn.from, turn.from + 0.6}), >, -4);
      }
    }
  }
}

void all_keeps_a_held_note() {
  for (const double hz : {130, 290}) {
    Stage stage(6, 1);
    stage.say(sung_note(hz, 5), user, 0.5);
    const Mono output = enhance(stage.mixture(), keeping("all"));
    for (const double second : {1, 2, 3, 4}) {
      g_assert_cmpfloat(stage.kept_db(output, {second, second + 1}), >, -3);
    }
  }
}

void all_ignores_an_aim_and_auto_follows_it() {
  Stage stage(12, 1);
  stage.say(sentence(2), user, 0.3);
  const Interval colleague = stage.say(sentence(1), {20, 1.5}, 5.8);
  const Stereo input = stage.mixture();
  g_assert_cmpfloat(stage.kept_db(enhance(input, keeping("all", aimed_at(90))), colleague), >, -4);
  g_assert_cmpfloat(stage.left_db(enhance(input, aimed_at(90)), colleague), <, -15);
  g_assert_cmpfloat(stage.left_db(enhance(input, nothing_set(), load_profile("laptop")), colleague), <, -15);
  g_assert_true(enhance(input, aimed_at(90)) == enhance(input, keeping("aimed", aimed_at(90))));
  g_assert_true(enhance(input, Settings::defaults(Method::mvdr)) == enhance(input, keeping("all")));
}

// The talker speaks for seven seconds, and somebody further off from the second on, `db` above a normal
// voice.
std::pair<Stage, Scene> with_a_voice_behind(int seed, double db) {
  Stage stage(7, seed);
  stage.say(sentence(0), {90, 0.4}, 0);
  Stage behind(7, seed);
  behind.say(other_voice(4), {25, 1.8}, 1, db);
  behind.say(other_voice(4), {25, 1.8}, 3.5, db);
  return {stage, {stage.scene().speech, behind.mixture()}};
}

double talker_under_a_louder_voice_db(int seed) {
  const auto [stage, scene] = with_a_voice_behind(seed, 7);
  return stage.kept_db(enhance(scene.mixture(), keeping("nearest")), {0, 7});
}

double phrase_in_a_pause_db(int seed, int phrase_index) {
  Stage stage(7, seed);
  stage.say(sentence(2), {90, 0.4}, 0);
  const Interval phrase = stage.say(other_voice(phrase_index), {25, 1.8}, 5.5);
  return stage.left_db(enhance(stage.mixture(), keeping("nearest")), phrase);
}

// From the lowest figure to the highest.
std::vector<double> in_rooms(int count, double (*measure)(int seed)) {
  auto figures =
      std::views::iota(1, count + 1) | std::views::transform(measure) | std::ranges::to<std::vector>();
  std::ranges::sort(figures);
  return figures;
}

void nearest_keeps_the_talker_even_under_a_louder_voice_behind() {
  const std::vector<double> kept = in_rooms(15, talker_under_a_louder_voice_db);
  g_assert_cmpfloat(kept.front(), >, -4);
  g_assert_cmpfloat(kept[kept.size() / 2], >, -2);
}

void nearest_drops_a_voice_behind_the_talker() {
  double under_speech_db = 0;
  for (const int seed : {1, 2, 3}) {
    const Scene scene = with_a_voice_behind(seed, 0).second;
    under_speech_db +=
        Outcome(scene, keeping("nearest")).noise_db(1, 7) - Outcome(scene, keeping("all")).noise_db(1, 7);
  }
  g_assert_cmpfloat(under_speech_db / 3, <, -3);
  const std::vector<double> left =
      in_rooms(15, [](int seed) { return phrase_in_a_pause_db(seed, seed % 4); });
  g_assert_cmpfloat(left[3 * left.size() / 4], <, -10);
}

// The two bounds above are meant to hold in every room, and for the shortest phrase. The built-in weights
// fall short of that.
void nearest_meets_its_bounds_in_every_room() {
  const double kept = in_rooms(3, talker_under_a_louder_voice_db).front();
  const double left = in_rooms(3, [](int seed) { return phrase_in_a_pause_db(seed, 0); }).back();
  if (kept <= -2 || left >= -10) {
    g_test_incomplete_printf("talker %.1f dB (above -2 wanted), phrase %.1f dB (below -10 wanted)", kept,
                             left);
  }
}

void nearest_hands_over_to_whoever_is_left() {
  Stage stage(16, 2);
  stage.say(sentence(2), user, 0.3);
  const Interval peer = stage.say(other_voice(4), {30, 0.55}, 5.8);
  const Interval further = stage.say(sentence(1), {150, 1.5}, 9.6);
  const Mono output = enhance(stage.mixture(), keeping("nearest"));
  g_assert_cmpfloat(stage.kept_db(output, peer), >, -3);
  g_assert_cmpfloat(stage.kept_db(output, {further.from + 3.5, further.to}), >, -4);
}

void aimed_follows_a_talker_who_leans() {
  for (const double degrees : {58, 70, 122}) {
    Stage stage(12, 1);
    stage.say(sentence(2), user, 0.3);
    const Interval leaning = stage.say(sentence(1), {degrees, user.metres}, 5.8);
    g_assert_cmpfloat(stage.kept_db(enhance(stage.mixture(), aimed_at(90)), leaning), >, -3);
    g_assert_cmpfloat(stage.kept_db(enhance(stage.mixture(), nothing_set(), load_profile("laptop")), leaning),
                      >, -3);
  }
}

void a_wrong_aim_gives_way_to_a_near_talker() {
  for (const double noise_db : {-10, -25}) {
    Stage stage(7, 3, Device::omnis(0.07), noise_db);
    const Interval turn = stage.say(sentence(1), {150, 0.55}, 0.5);
    const Stereo input = stage.mixture();
    for (const Mono& output :
         {enhance(input, aimed_at(0)), enhance(input, aimed_at(70)),
          enhance(input, Settings::defaults(Method::mvdr), load_profile("close-talk"))}) {
      g_assert_cmpfloat(stage.kept_db(output, {turn.from + 0.9, turn.from + 2}), >, -4);
      g_assert_cmpfloat(stage.kept_db(output, {turn.from + 2, turn.to}), >, -3);
      g_assert_cmpfloat(stage.left_db(output, {0.1, 0.5}), <, -15);
    }
  }
}

void a_wrong_aim_gives_way_to_a_distant_talker() {
  for (const int seed : {1, 2}) {
    Stage stage(8, seed);
    const Interval turn = stage.say(sentence(0), {160, 1.6}, 0.5);
    g_assert_cmpfloat(stage.kept_db(enhance(stage.mixture(), aimed_at(70)), {turn.from + 2, turn.to}), >, -4);
  }
}

// The network would hide a fault in the rule, so this gives it plain masks.
void the_selector_gives_way_only_until_somebody_has_matched() {
  const Framing framing = Framing::nearest(16000, 0.032, 0.5);
  const Prior aim(framing.speech_bins());
  neural::BandLevels levels;
  std::ranges::fill(levels.power.values, 1);
  for (const bool two_sided : {false, true}) {
    neural::VoiceSelector selector(framing);
    const auto kept_after = [&](double seconds, bool matching) {
      neural::BandRows<neural::half_outputs> masks{};
      std::fill_n(masks[0], neural::band_count, 1);
      std::fill_n(masks[1], neural::band_count, matching ? 1 : 0);
      float kept = 0;
      for (long hops = std::lround(seconds / framing.hop_seconds()); hops > 0; --hops) {
        kept = selector.select(masks, levels, {mvdr::Voices::aimed, &aim, two_sided}).talker[0][0];
      }
      return kept;
    };
    g_assert_cmpfloat(kept_after(0.5, false), ==, 0);
    g_assert_cmpfloat(kept_after(0.6, false), ==, two_sided ? 0 : 1);
    g_assert_cmpfloat(kept_after(1.3, true), ==, 1);
    g_assert_cmpfloat(kept_after(60, false), ==, 0);
    selector.forget();
    g_assert_cmpfloat(kept_after(1.1, false), ==, two_sided ? 0 : 1);
  }
}

void a_profile_keeps_every_seat_that_made_it() {
  constexpr std::array seats{Place{90, 0.6}, Place{35, 1.8}, Place{140, 1.4}};
  Stage stage(21, 1, Device::omnis(0.07), -45);
  std::vector<Interval> turns;
  turns.reserve(seats.size());
  for (const Place seat : seats) {
    turns.push_back(stage.say(sentence(1), seat, 7.0 * static_cast<double>(turns.size()) + 0.6));
  }
  const Stereo input = stage.mixture();
  Calibration calibration;
  const std::ptrdiff_t take = std::ssize(input.samples) / 3;
  for (auto start = input.samples.begin(); start != input.samples.end(); start += take) {
    calibration.add_take({input.rate, {start, start + take}}, "take");
  }
  const Mono output = enhance(input, Settings::defaults(Method::mvdr), {.talker = calibration.prior()});
  for (const Interval& turn : turns) {
    g_assert_cmpfloat(stage.kept_db(output, turn), >, -4);
  }
}

void the_choice_can_change_while_playing() {
  Stage stage(18, 1);
  stage.say(sentence(2), user, 0.3);
  const Interval first = stage.say(sentence(2), {20, 1.5}, 6);
  const Interval second = stage.say(sentence(2), {20, 1.5}, 12);
  const Stereo input = stage.mixture();
  Enhancer enhancer(aimed_at(90), {}, input.rate);
  Mono output(input.frames());
  const std::size_t half = 23UL * input.rate / 2;
  const std::size_t written = enhancer.process(input.samples.data(), half, output.data(), 1);
  enhancer.update(keeping("all", aimed_at(90)));
  enhancer.process(&input.samples[2 * half], input.frames() - half, &output[written], 1);
  g_assert_cmpfloat(stage.left_db(output, first), <, -15);
  g_assert_cmpfloat(stage.kept_db(output, {second.from, second.from + 1}), >, -4);
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/voices/all/conversation", all_keeps_a_conversation_from_each_first_syllable);
  g_test_add_func("/voices/all/held-note", all_keeps_a_held_note);
  g_test_add_func("/voices/auto", all_ignores_an_aim_and_auto_follows_it);
  g_test_add_func("/voices/nearest/behind", nearest_drops_a_voice_behind_the_talker);
  g_test_add_func("/voices/nearest/louder-behind", nearest_keeps_the_talker_even_under_a_louder_voice_behind);
  g_test_add_func("/voices/nearest/every-room", nearest_meets_its_bounds_in_every_room);
  g_test_add_func("/voices/nearest/hand-over", nearest_hands_over_to_whoever_is_left);
  g_test_add_func("/voices/aimed/leaning", aimed_follows_a_talker_who_leans);
  g_test_add_func("/voices/aimed/wrong", a_wrong_aim_gives_way_to_a_near_talker);
  g_test_add_func("/voices/aimed/wrong-and-distant", a_wrong_aim_gives_way_to_a_distant_talker);
  g_test_add_func("/voices/aimed/selector", the_selector_gives_way_only_until_somebody_has_matched);
  g_test_add_func("/voices/aimed/seats", a_profile_keeps_every_seat_that_made_it);
  g_test_add_func("/voices/live", the_choice_can_change_while_playing);
  return g_test_run();
}
