// The network with several people's voices, for longer, and in rooms that its trainer cannot make.
#include <glib.h>

#include "support/stage.h"

namespace {

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;

constexpr Place user{90, 0.55};

Stage stage_for(double seconds, int seed, double noise_db) {
  Stage stage(seconds, seed, Device::omnis(0.07), noise_db, 0.35);
  stage.use_statistical_room();
  return stage;
}

Mono enhance_one_channel(const Mono& input, const Settings& settings) {
  Enhancer enhancer(settings, {}, 16000);
  enhancer.set_input_channels(1);
  Mono output(input.size());
  const std::size_t written = enhancer.process(input.data(), input.size(), output.data(), 1);
  enhancer.drain(&output[written], 1);
  return output;
}

void everyone_in_a_conversation_is_kept_and_cleaned() {
  constexpr std::array seats{Place{90, 0.4}, Place{30, 1.2}, Place{150, 0.8}, Place{60, 1.6},
                             Place{120, 0.6}};
  const std::vector<Mono> voices = people();
  Stage stage = stage_for(43, 1, -16);
  std::vector<Interval> turns(10);
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    const std::size_t who = turn * (turn < 5 ? 1 : 2) % 5;
    turns[turn] = stage.say(voices[who], seats.at(who), 0.5 + 4.2 * static_cast<double>(turn));
  }
  const Mono output = enhance(stage.mixture(), nothing_set());
  for (const Interval& turn : turns) {
    g_assert_cmpfloat(stage.kept_db(output, turn), >, -3);
    g_assert_cmpfloat(stage.kept_db(output, {turn.from, turn.from + 1}), >, -4);
  }
  g_assert_cmpfloat(stage.gain_db(output), >, 2);
}

void noise_stays_down_through_a_long_pause_and_the_answer_is_whole() {
  for (int seed = 0; const Mono& voice : people()) {
    Stage stage = stage_for(70, ++seed, -15);
    stage.hiss({30, 1.5}, -10);
    stage.say(voice, user, 0.5);
    const Interval answer = stage.say(voice, user, 65);
    const Mono output = enhance(stage.mixture(), nothing_set());
    for (int second = 6; second < 60; second += 5) {
      g_assert_cmpfloat(stage.left_db(output, {1.0 * second, second + 5.0}), <, -25);
    }
    g_assert_cmpfloat(stage.kept_db(output, {answer.from, answer.from + 1}), >, -2.5);
  }
}

void an_aim_follows_whoever_leans_and_still_drops_a_colleague() {
  const std::vector<Mono> voices = people();
  for (std::size_t who = 0; who < voices.size(); ++who) {
    Stage stage = stage_for(22, static_cast<int>(who), -25);
    stage.say(voices[who], user, 0.3);
    const std::array leaning{stage.say(voices[who], {55, user.metres}, 4.6),
                             stage.say(voices[who], {125, user.metres}, 8.9)};
    stage.say(voices[who], user, 13.2);
    const Interval colleague = stage.say(voices[(who + 1) % voices.size()], {20, 1.6}, 17.5);
    const Mono output = enhance(stage.mixture(), aimed_at(90));
    for (const Interval& turn : leaning) {
      g_assert_cmpfloat(stage.kept_db(output, turn), >, -3);
    }
    g_assert_cmpfloat(stage.left_db(output, colleague), <, -12);
  }
}

void a_note_is_held_after_anyone_s_speech() {
  constexpr std::array vowels{std::array{730.0, 1090.0, 2440.0}, std::array{300.0, 2250.0, 3000.0},
                              std::array{450.0, 800.0, 2600.0}};
  for (int who = 0; const Mono& voice : people()) {
    Stage stage = stage_for(12, who, -22);
    stage.say(voice, user, 0.3);
    stage.say(sung_note(110 + 60 * who, 7, vowels.at(who % vowels.size())), user, 4.8);
    const Mono output = enhance(stage.mixture(), nothing_set());
    for (int second = 5; second < 11; ++second) {
      g_assert_cmpfloat(stage.kept_db(output, {1.0 * second, second + 1.0}), >, -3);
    }
    ++who;
  }
}

void one_microphone_cleans_every_voice() {
  for (int seed = 0; const Mono& voice : people()) {
    Stage stage = stage_for(7, ++seed, -5);
    stage.hiss({30, 1}, -5);
    const Interval turn = stage.say(voice, user, 1);
    const Mono output = enhance_one_channel(stage.mixture().channel(0), nothing_set());
    g_assert_cmpfloat(stage.gain_db(output), >, 5);
    g_assert_cmpfloat(stage.kept_db(output, turn), >, -3);
    g_assert_cmpfloat(stage.left_db(output, {5.5, 7}), <, -25);
  }
}

void a_full_band_voice_keeps_its_top_octave() {
  constexpr int rate = 48000;
  const auto top_of = [](Mono sound) {
    const Mono low = resample(resample(sound, rate, 17000), 17000, rate);
    std::ranges::transform(sound, low, sound.begin(), std::minus{});
    return sound;
  };
  const Mono voice = full_band_voice(rate);
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    for (const auto kind : {PostFilterKind::learned, PostFilterKind::omlsa, PostFilterKind::none}) {
      const Setup& setup = find_named(setups, method == Method::mvdr ? "laptop" : "back-to-back", "setup");
      Random random(1);
      Scene scene = quiet_scene(convolve(
          voice,
          point_response(setup.device, Room::free_field(), {setup.talker.degrees + 10, 0.5}, rate, random),
          voice.size()));
      scene.add_noise(sensor_noise(rate, voice.size(), random), 30);
      Settings settings = Settings::defaults(method);
      settings.post_filter = kind;
      const Mono wanted = top_of(scene.speech.channel(0));
      const Mono kept = top_of(enhance(scene.mixture(), settings));
      g_assert_cmpfloat_with_epsilon(db_from_power(energy(kept) / energy(wanted)), 0, 2);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/people/conversation", everyone_in_a_conversation_is_kept_and_cleaned);
  g_test_add_func("/people/long-pause", noise_stays_down_through_a_long_pause_and_the_answer_is_whole);
  g_test_add_func("/people/leaning", an_aim_follows_whoever_leans_and_still_drops_a_colleague);
  g_test_add_func("/people/held-note", a_note_is_held_after_anyone_s_speech);
  g_test_add_func("/people/one-microphone", one_microphone_cleans_every_voice);
  g_test_add_func("/people/top-octave", a_full_band_voice_keeps_its_top_octave);
  return g_test_run();
}
