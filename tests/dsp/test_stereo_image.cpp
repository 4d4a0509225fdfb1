// stereo-image: each voice stays where the microphones heard it, and the noise goes from both channels.
#include <glib.h>

#include "support/stage.h"

namespace {

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;

constexpr int rate = 16000;

Stereo image_of(const Stereo& input, Settings settings) {
  settings.stereo_image = true;
  Enhancer enhancer(settings, {}, rate);
  return {rate, enhance(enhancer, input, 2)};
}

Stereo during(const Stereo& sound, Interval when) {
  const auto at = [&](double seconds) { return sound.samples.begin() + 2 * std::lround(seconds * rate); };
  return {rate, {at(when.from), at(when.to)}};
}

double level_difference_db(const Stereo& sound) { return db_from_power(sound.power(0) / sound.power(1)); }

// Where the cross-correlation of the channels' slopes peaks, to 8 microseconds.
double time_difference(const Stereo& sound) {
  constexpr int fine_rate = 8 * rate;
  constexpr int reach = 70;
  std::array<Mono, 2> slopes;
  for (const int channel : {0, 1}) {
    Mono samples = sound.channel(channel);
    std::adjacent_difference(samples.begin(), samples.end(), samples.begin());
    slopes.at(channel) = resample(samples, rate, fine_rate);
  }
  std::array<float, 2 * reach> correlation{};
  for (int lag = 0; lag < 2 * reach; ++lag) {
    correlation.at(lag) = std::transform_reduce(slopes[0].begin() + reach, slopes[0].end() - reach,
                                                slopes[1].begin() + lag, 0.0F);
  }
  return static_cast<double>(std::ranges::max_element(correlation) - correlation.begin() - reach) / fine_rate;
}

void assert_in_place(const Stereo& output, const Stereo& speech, Interval when) {
  const Stereo heard = during(speech, when);
  const Stereo kept = during(output, when);
  g_assert_cmpfloat_with_epsilon(level_difference_db(kept), level_difference_db(heard), 2);
  g_assert_cmpfloat_with_epsilon(time_difference(kept), time_difference(heard), 50e-6);
}

void each_voice_of_a_conversation_stays_in_its_place() {
  for (const auto kind : {PostFilterKind::learned, PostFilterKind::omlsa, PostFilterKind::none}) {
    for (const int primary : {0, 1}) {
      Stage stage(10, 1 + primary, Device::omnis(0.14), -14);
      const std::array turns{stage.say(sentence(3), {20, 0.25}, 0.5, -4),
                             stage.say(other_voice(0), {150, 0.8}, 4), stage.say(sentence(4), {80, 0.6}, 5.3),
                             stage.say(other_voice(2), {170, 0.3}, 8.4)};
      Settings settings = Settings::defaults(Method::mvdr);
      settings.post_filter = kind;
      settings.primary_channel = primary;
      const Stereo output = image_of(stage.mixture(), settings);
      for (const Interval& turn : turns) {
        assert_in_place(output, stage.scene().speech, turn);
      }
    }
  }
}

void either_side_of_a_back_to_back_pair_stays_in_its_place() {
  for (const auto look : {backtoback::Look::front, backtoback::Look::rear}) {
    Stage stage(4, 1, Device::back_to_back(), -14);
    const Interval turn = stage.say(sentence(3), {look == backtoback::Look::front ? 0.0 : 180.0, 0.5}, 0.5);
    Settings settings = Settings::defaults(Method::back_to_back);
    settings.back_to_back.look = look;
    assert_in_place(image_of(stage.mixture(), settings), stage.scene().speech, turn);
  }
}

void clean_speech_keeps_its_loudness() {
  for (const int seed : {1, 2, 3}) {
    Stage stage(7, seed, Device::omnis(0.1), -60);
    stage.say(seed == 2 ? other_voice(4) : sentence(seed), {40.0 * seed, 0.5}, 0.3);
    const Stereo output = image_of(stage.mixture(), Settings::defaults(Method::mvdr));
    const Stereo& speech = stage.scene().speech;
    const double change =
        db_from_power((output.power(0) + output.power(1)) / (speech.power(0) + speech.power(1)));
    g_assert_cmpfloat_with_epsilon(change, 0, 1);
  }
}

void both_channels_are_denoised_as_the_mono_output_is() {
  for (const int seed : {1, 2, 3}) {
    Stage stage(7, seed, Device::omnis(0.07), -15);
    stage.hiss({30, 1}, -3);
    stage.say(sentence(seed), {110, 0.5}, 0.5);
    const Settings settings = Settings::defaults(Method::mvdr);
    const Mono mono = enhance(stage.mixture(), settings);
    const Stereo output = image_of(stage.mixture(), settings);
    const Stereo& speech = stage.scene().speech;
    g_assert_cmpfloat(si_sdr(mono, output.channel(0)), >, 80);
    g_assert_cmpfloat(si_sdr(speech.channel(1), output.channel(1)), >, si_sdr(speech.channel(0), mono) - 1.5);
    g_assert_cmpfloat(stage.left_db(output.channel(1), {0.1, 0.5}), <, stage.left_db(mono, {0.1, 0.5}) + 1);
  }
}

void one_microphone_goes_to_both_channels() {
  Stage stage(4, 1);
  stage.say(sentence(3), {90, 0.5}, 0.5);
  Stereo input = stage.mixture();
  for (std::size_t i = 0; i < input.frames(); ++i) {
    input.at(i, 0) = 0;
  }
  const Stereo output = during(image_of(input, Settings::defaults(Method::mvdr)), {0.5, 4});
  g_assert_true(output.channel(0) == output.channel(1));
  g_assert_cmpfloat(output.power(0), >, input.power(1) / 2);
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/stereo-image/conversation", each_voice_of_a_conversation_stays_in_its_place);
  g_test_add_func("/stereo-image/back-to-back", either_side_of_a_back_to_back_pair_stays_in_its_place);
  g_test_add_func("/stereo-image/loudness", clean_speech_keeps_its_loudness);
  g_test_add_func("/stereo-image/denoising", both_channels_are_denoised_as_the_mono_output_is);
  g_test_add_func("/stereo-image/one-microphone", one_microphone_goes_to_both_channels);
  return g_test_run();
}
