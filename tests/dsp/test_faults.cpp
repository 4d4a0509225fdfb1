// Faulty microphones: what is reported, what is done, and what comes out.
#include <glib.h>

#include <numeric>
#include <set>

#include "settings/parameters.h"
#include "support/faulty_device.h"
#include "support/whole_scene.h"
#include "tools/analysis/enhance.h"

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;
using faults::Fault;
using faults::FaultKind;

namespace {

constexpr int rate = 16000;
constexpr double seconds_to_act = 0.8;
Settings placed(double spacing, double direction) {
  Settings settings = Settings::defaults(Method::mvdr);
  settings.mic_spacing = spacing;
  settings.mvdr.direction = direction;
  return settings;
}

struct Case {
  const char* name;
  Settings settings;
  Scene scene;
  bool aimed;
};

const std::vector<Case>& cases() {
  static const std::vector<Case> all{
      {"bare", Settings::defaults(Method::mvdr), spoken_scene(Setting{}), false},
      {"placed", placed(0.07, 90), spoken_scene(Setting{}), true},
      {"back-to-back", Settings::defaults(Method::back_to_back), spoken_scene(back_to_back()), true},
  };
  return all;
}

struct Outcome {
  Mono output;
  Fault first_fault;  // the one that the elements warn of
  Fault last_fault;
  faults::Remedy last_remedy;
  double remedied_seconds = 0;
  double lone_seconds = 0;
};

Outcome run(const Stereo& input, const Settings& settings) {
  Enhancer enhancer(settings, {}, input.rate);
  const faults::Remedy no_remedy = enhancer.remedy();
  Outcome outcome{Mono(input.frames())};
  std::size_t written = 0;
  for (std::size_t done = 0; done < input.frames();) {
    const std::size_t count = std::min(enhancer.frames_until_hop(), input.frames() - done);
    written += enhancer.process(&input.samples[2 * done], count, outcome.output.data() + written, 1);
    done += count;
    outcome.first_fault = outcome.first_fault ? outcome.first_fault : enhancer.fault();
    outcome.remedied_seconds += enhancer.remedy() == no_remedy ? 0 : enhancer.framing().hop_seconds();
    outcome.lone_seconds += enhancer.remedy().alone ? enhancer.framing().hop_seconds() : 0;
  }
  outcome.last_fault = enhancer.fault();
  outcome.last_remedy = enhancer.remedy();
  enhancer.drain(outcome.output.data() + written, 1);
  return outcome;
}

double talker_level_db(const Mono& speech, const Mono& signal) {
  const double shared = std::inner_product(speech.begin(), speech.end(), signal.begin(), 0.0);
  return db_from_power(shared * shared) - 2 * db_from_power(energy(speech));
}

// The STOI that the output loses against the microphone that is not damaged, from this many seconds on.
double loss(const Stereo& input, const Scene& scene, int good, const Mono& output, double start = 0) {
  const auto score = [&](int channel, const Mono& signal) {
    const auto first = static_cast<std::size_t>(start * rate);
    const Mono speech = scene.speech.channel(channel);
    return stoi(std::span(speech).subspan(first), std::span(signal).subspan(first), rate);
  };
  return score(good, input.channel(good)) - std::max(score(good, output), score(1 - good, output));
}

void test_damage(gconstpointer data) {
  const Damage& damage = *static_cast<const Damage*>(data);
  int turn = static_cast<int>(&damage - damages.data());
  for (const Case& tested : cases()) {
    for (const int channel : {0, 1}) {
      // A late channel is just a talker off to one side, unless the capsules are back to back; and the sign
      // matters only to an aim.
      const bool unnoticeable = (damage.kind == FaultKind::late && tested.settings.method == Method::mvdr) ||
                                (damage.kind == FaultKind::inverted && !tested.aimed);
      const double start = (turn + channel) % 2 == 0 || damage.kind == FaultKind::late ? 0 : 2.5;
      g_test_message("%s, channel %d, from %g s", tested.name, channel, start);
      const Stereo input = damaged(tested.scene.mixture(), damage, channel, start);
      const Outcome outcome = run(input, tested.settings);

      const FaultKind kind = unnoticeable ? FaultKind::none : damage.kind;
      g_assert_cmpstr(outcome.first_fault.name(), ==, Fault{kind}.name());
      if (kind != FaultKind::none && kind != FaultKind::inverted && kind != FaultKind::duplicated &&
          kind != FaultKind::late && !damage.on_both) {
        g_assert_cmpint(outcome.first_fault.channel, ==, channel);
      }
      g_assert_cmpfloat(loss(input, tested.scene, 1 - channel, outcome.output, start + seconds_to_act), <,
                        0.02);
      // The talker may be as faint as a weak primary makes them, and an inversion cancels in this sum.
      const bool faint = std::string_view(damage.name) == "10-dB-down" && channel == 0;
      if (!faint && (start == 0 || (damage.kind != FaultKind::inverted && kind != FaultKind::duplicated))) {
        const Mono speech = tested.scene.speech.channel(1 - channel);
        g_assert_cmpfloat(talker_level_db(speech, outcome.output), >,
                          talker_level_db(speech, input.channel(1 - channel)) - 5);
      }
    }
    ++turn;
  }
}

void test_recovery() {
  for (const Damage& damage : damages) {
    const Case& tested = cases()[damage.kind == FaultKind::late ? 2 : 1 + (&damage - damages.data()) % 2];
    for (const int channel : {0, 1}) {
      g_test_message("%s, %s, channel %d", damage.name, tested.name, channel);
      const Outcome outcome = run(damaged(tested.scene.mixture(), damage, channel, 0.5, 3), tested.settings);
      g_assert_true(damage.kind == FaultKind::none || outcome.first_fault || outcome.remedied_seconds > 0);
      g_assert_false(outcome.last_fault);
      g_assert_true(outcome.last_remedy == faults::Remedy{});
    }
  }
}

// A low tone has tiny second differences, so any step or corner stands out.
void test_change_over_makes_no_click() {
  constexpr float amplitude = 0.1F;
  constexpr double step = 2 * std::numbers::pi * 230 / rate;
  Stereo input{rate, std::vector<float>(2 * 3 * rate)};
  for (std::size_t i = 0; i < input.frames(); ++i) {
    const double time = static_cast<double>(i) / rate;
    const double fade = std::clamp(20 * (std::abs(time - 1.5) - 0.5), 0.0, 1.0);
    input.at(i, 0) = amplitude * static_cast<float>(fade * std::sin(step * i));
    input.at(i, 1) = amplitude * static_cast<float>(std::sin(step * i + 1));
  }
  for (const Case& tested : cases()) {
    Settings settings = tested.settings;
    settings.post_filter = PostFilterKind::none;
    const Outcome outcome = run(input, settings);
    g_assert_cmpfloat(outcome.remedied_seconds, >, 0.9);
    g_assert_cmpfloat_with_epsilon(energy(std::span(outcome.output).subspan(5 * rate / 4, rate / 2)),
                                   square(amplitude) * rate / 4, 0.5);
    for (std::size_t i = rate / 2; i < 5 * rate / 2; ++i) {
      const Mono& y = outcome.output;
      g_assert_cmpfloat(std::abs(y[i - 1] - 2 * y[i] + y[i + 1]), <, 0.04 * amplitude);
    }
  }
}

void test_noise_jump() {
  for (const Case& tested : cases()) {
    Scene scene = tested.scene;
    for (std::size_t i = 0; i < scene.noise.samples.size(); ++i) {
      scene.noise.samples[i] *= static_cast<float>(amplitude_from_db(i < 2 * 2 * rate ? -15 : 15));
    }
    const Stereo input = scene.mixture();
    const Outcome outcome = run(input, tested.settings);
    g_assert_cmpfloat(outcome.remedied_seconds, ==, 0);
    g_assert_cmpfloat(loss(input, scene, 0, outcome.output), <, 0.02);
    const auto ending = [](const Mono& signal) { return std::span(signal).last(2 * rate); };
    const Mono speech = scene.speech.channel(0);
    g_assert_cmpfloat(si_sdr(ending(speech), ending(outcome.output)), >,
                      si_sdr(ending(speech), ending(input.channel(0))) + 1);
  }
}

void test_swapped_close_talk() {
  const Scene scene = spoken_scene(close_talk());
  const Outcome outcome = run(swapped(scene.mixture()), Settings::defaults(Method::mvdr));
  g_assert_cmpstr(outcome.first_fault.name(), ==, "weak");
  g_assert_cmpint(outcome.first_fault.channel, ==, 0);
  g_assert_nonnull(std::strstr(outcome.first_fault.text().c_str(), "primary-channel"));
  g_assert_cmpfloat(loss(scene.mixture(), scene, 0, outcome.output, 2), <, 0.02);
}

// In noise the front capsule is the clearer one, which must not make the rear one look noisy.
void test_a_turned_down_front_capsule_is_made_up() {
  for (const double snr_db : {0, 10, 30}) {
    const Scene scene =
        spoken_scene({.device = Device::back_to_back(), .place = {10, 0.6}, .snr_db = snr_db});
    Stereo input = scene.mixture();
    for (std::size_t i = 0; i < input.frames(); ++i) {
      input.at(i, 0) *= 0.01F;
    }
    const Outcome outcome = run(input, Settings::defaults(Method::back_to_back));
    g_assert_cmpstr(outcome.first_fault.name(), ==, "weak");
    g_assert_cmpint(outcome.first_fault.channel, ==, 0);
    const Mono speech = scene.speech.channel(0);
    const Mono healthy = run(scene.mixture(), Settings::defaults(Method::back_to_back)).output;
    const auto settled = [](const Mono& sound) { return Mono(sound.begin() + 2 * rate, sound.end()); };
    g_assert_cmpfloat(talker_level_db(settled(speech), settled(outcome.output)), >,
                      talker_level_db(settled(speech), settled(healthy)) - 3);
  }
}

void expect_healthy(const Stereo& input, const Settings& settings) {
  const Outcome outcome = run(input, settings);
  g_assert_cmpstr(outcome.first_fault.name(), ==, "none");
  g_assert_cmpfloat(outcome.lone_seconds, ==, 0);
}

void test_breaks_are_no_fault() {
  const Stereo input = spoken_scene(Setting{}).mixture();
  Enhancer enhancer(Settings::defaults(Method::mvdr), {}, rate);
  for (std::ptrdiff_t start = 0, frames = 1024; frames < 1100; start += frames++) {
    enhance(enhancer, {rate, {&input.samples[2 * start], &input.samples[2 * (start + frames)]}});
    g_assert_true(enhancer.remedy() == faults::Remedy{} && !enhancer.fault());
  }
}

void test_a_channel_of_nan_is_a_silent_one() {
  for (const auto handling : {FaultHandling::repair, FaultHandling::off}) {
    Settings settings = Settings::defaults(Method::mvdr);
    settings.fault_handling = handling;
    const auto with_second = [&](float value) {
      Stereo input = spoken_scene({.seconds = 2}).mixture();
      for (std::size_t i = 0; i < input.frames(); ++i) {
        input.at(i, 0) += 0.1F;
        input.at(i, 1) = value;
      }
      return enhance(input, settings);
    };
    g_assert_true(with_second(NAN) == with_second(0));
  }
}

void test_healthy_devices() {
  Random random(6);
  constexpr std::array rates{8000, 16000, 44100, 16000, 22050, 48000};
  for (int seed = 1; seed <= 12; ++seed) {
    g_test_message("seed %d", seed);
    Setting setting{
        .snr_db = random.uniform(0, 40), .rate = rates.at(seed % rates.size()), .seed = seed, .seconds = 3};
    Settings settings = Settings::defaults(Method::mvdr);
    if (seed % 4 == 0) {
      settings = Settings::defaults(Method::back_to_back);
      setting.device = Device::back_to_back();
      setting.place = {seed % 8 == 0 ? 180.0 : 0.0, 0.6};
    } else if (seed % 4 == 1) {
      setting.device = close_talk().device;
      setting.place = close_talk().place;
    } else {
      setting.device = Device::omnis(random.log_uniform(0.015, 0.5));
      setting.place = {random.uniform(0, 180), random.uniform(0.8, 1.2)};
    }
    Stereo input = spoken_scene(setting).mixture();
    const double mismatch_db = settings.method == Method::mvdr ? random.uniform(-1, 1) : seed == 4 ? -3 : 3;
    for (std::size_t i = 0; i < input.frames(); ++i) {
      input.at(i, 1) *= static_cast<float>(amplitude_from_db(mismatch_db));
    }
    expect_healthy(input, settings);
    if (settings.method == Method::mvdr) {
      expect_healthy(input, placed(setting.device.spacing, setting.place.degrees));
    }
  }
}

void test_sources_elsewhere_are_no_fault() {
  Random random(3);
  for (const Room& room : {Room::free_field(), Room::random(0.3, random)}) {
    for (const Place place : {Place{20, 1.2}, Place{150, 1.5}, Place{180, 0.08}}) {
      g_test_message("%g degrees, %g m, T60 %g s", place.degrees, place.metres, room.t60);
      const Stereo response = point_response(Device::omnis(0.07), room, place, rate, random);
      expect_healthy(convolve(sentence(4), response, 3 * rate), placed(0.07, 90));
    }
  }
}

void test_a_talker_on_each_side_is_no_fault() {
  for (const Device& device : {Device::back_to_back(), Device{0.0096, 0.65, 0.65}, Device{0.02, 0.7, 0.55},
                               Device{0.0096, 0.5, 0.5}, Device{0.02, 0.5, 0.5}}) {
    for (const double rear_gain : {0.2, 1.0, 8.0}) {
      Stereo input = spoken_scene({device, {0, 0.7}, 40, rate, 1, 4, 0.3}).mixture();
      input.add(spoken_scene({device, {180, 0.5}, 40, rate, 2, 4, 0.3}).speech, rear_gain);
      expect_healthy(input, Settings::defaults(Method::back_to_back));
    }
  }
}

// As on a tablet in a bus, and outdoors.
void test_unequal_gains_and_wind_on_both_are_no_fault() {
  for (const auto& [gain_db, wind] : {std::pair{7.0, false}, {-7.0, false}, {0.0, true}, {5.0, true}}) {
    Stereo input = spoken_scene({Device::omnis(0.19), {120, 0.45}, 8}).mixture();
    for (const int channel : {0, 1}) {
      input = wind ? damaged(input, damage_named("wind"), channel) : input;
    }
    for (std::size_t i = 0; i < input.frames(); ++i) {
      input.at(i, 1) *= static_cast<float>(amplitude_from_db(gain_db));
    }
    expect_healthy(input, Settings::defaults(Method::mvdr));
    expect_healthy(input, placed(0.19, 120));
  }
}

void test_a_boosted_channel_does_not_blast_when_it_recovers() {
  const Damage weak{"", FaultKind::weak, [](const Sample& s) { return 0.0125F * s.own; }};
  const Stereo healthy = cases()[0].scene.mixture();
  const Outcome outcome = run(damaged(healthy, weak, 0, 0, 3), cases()[0].settings);
  g_assert_cmpstr(outcome.first_fault.name(), ==, "weak");
  const auto second = [](const Mono& sound, int index) {
    return energy(std::span(sound).subspan(1L * index * rate, rate));
  };
  for (const int index : {1, 2, 3, 4}) {
    g_assert_cmpfloat_with_epsilon(
        db_from_power(second(outcome.output, index) / second(healthy.channel(0), index)), 0, 8);
  }
}

void test_every_framing_and_rate() {
  for (const auto& [sample_rate, duration, overlap] :
       {std::tuple{8000, 0.016, 0.5}, {44100, 0.064, 0.5}, {48000, 0.016, 0.75}}) {
    const Stereo healthy = spoken_scene({.rate = sample_rate, .seconds = 2.5}).mixture();
    Settings settings = placed(0.07, 90);
    settings.post_filter = PostFilterKind::none;
    settings.frame_duration = duration;
    settings.overlap = overlap;
    settings.primary_channel = 1;
    expect_healthy(healthy, settings);
    std::set<FaultKind> tried;
    for (const Damage& damage : damages) {
      if (damage.kind != FaultKind::late && tried.insert(damage.kind).second) {
        g_test_message("%d Hz, %s", sample_rate, damage.name);
        g_assert_cmpstr(run(damaged(healthy, damage, 1), settings).first_fault.name(), ==,
                        Fault{damage.kind}.name());
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  for (const Damage& damage : damages) {
    g_test_add_data_func((std::string("/faults/damage/") + damage.name).c_str(), &damage, test_damage);
  }
  g_test_add_func("/faults/recovery", test_recovery);
  g_test_add_func("/faults/change-over-makes-no-click", test_change_over_makes_no_click);
  g_test_add_func("/faults/noise-jump", test_noise_jump);
  g_test_add_func("/faults/swapped-close-talk", test_swapped_close_talk);
  g_test_add_func("/faults/turned-down-front-capsule", test_a_turned_down_front_capsule_is_made_up);
  g_test_add_func("/faults/healthy-devices", test_healthy_devices);
  g_test_add_func("/faults/sources-elsewhere-are-no-fault", test_sources_elsewhere_are_no_fault);
  g_test_add_func("/faults/every-framing-and-rate", test_every_framing_and_rate);
  g_test_add_func("/faults/a-talker-on-each-side", test_a_talker_on_each_side_is_no_fault);
  g_test_add_func("/faults/unequal-gains-and-wind", test_unequal_gains_and_wind_on_both_are_no_fault);
  g_test_add_func("/faults/no-blast", test_a_boosted_channel_does_not_blast_when_it_recovers);
  g_test_add_func("/faults/breaks", test_breaks_are_no_fault);
  g_test_add_func("/faults/channel-of-nan", test_a_channel_of_nan_is_a_silent_one);
  return g_test_run();
}
