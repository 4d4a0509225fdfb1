#include <glib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "dualmic.h"

namespace {

constexpr int rate = 16000;
using Instance = std::unique_ptr<Dualmic, decltype(&dualmic_free)>;

Instance make(const char* method = "dualmic-mvdr", int channels = 1) {
  Instance instance(dualmic_new(method, rate, channels), dualmic_free);
  g_assert_nonnull(instance.get());
  return instance;
}

std::vector<float> stereo_noise() {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  std::vector<float> samples(rate);
  std::ranges::generate(samples, [&] { return g_rand_double_range(random, -0.3, 0.3); });
  return samples;
}

std::vector<float> run(const Instance& instance, std::size_t block, std::size_t channels = 1) {
  const std::vector<float> input = stereo_noise();
  const std::size_t frames = input.size() / 2;
  std::vector<float> output(frames * channels);
  std::size_t written = 0;
  for (std::size_t first = 0; first < frames; first += block) {
    written += dualmic_process(instance.get(), &input[2 * first], std::min(block, frames - first),
                               &output[written * channels]);
  }
  g_assert_cmpint(frames - written, ==, dualmic_latency(instance.get()));
  g_assert_cmpint(dualmic_drain(instance.get(), &output[written * channels]), ==, frames - written);
  return output;
}

void assert_failed(bool succeeded, const char* cause) {
  g_assert_false(succeeded);
  if (std::strstr(dualmic_error(), cause) == nullptr) {
    g_error("expected '%s', got: %s", cause, dualmic_error());
  }
}

void bypass_gives_the_primary_channel() {
  for (const char* method : {"dualmic-mvdr", "backtoback-spatialfilter"}) {
    const Instance instance = make(method, 2);
    g_assert_true(dualmic_set(instance.get(), "bypass", "true"));
    g_assert_true(dualmic_set_number(instance.get(), "primary-channel", 1));
    const std::vector<float> input = stereo_noise();
    const std::vector<float> output = run(instance, 100, 2);
    for (std::size_t i = 0; i < output.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(output[i], input[i | 1U], 1e-5);
    }
  }
}

void reset_keeps_settings_and_profile_only() {
  const Instance instance = make();
  const std::vector<float> plain = run(instance, 160);
  g_assert_true(dualmic_load_profile(instance.get(), "close-talk"));
  g_assert_true(dualmic_set(instance.get(), "primary-channel", "1"));
  const std::vector<float> first = run(instance, 160);
  g_assert_true(first != plain);
  g_assert_true(dualmic_reset(instance.get()));
  g_assert_true(run(instance, 7) == first);
  g_assert_true(dualmic_set(instance.get(), "primary-channel", "0"));
  g_assert_true(dualmic_load_profile(instance.get(), nullptr));
  g_assert_true(run(instance, 4000) == plain);
}

void framing_changes_only_when_no_audio_would_be_lost() {
  const Instance instance = make();
  g_assert_cmpint(dualmic_latency(instance.get()), ==, 511);
  std::vector<float> output(512);
  g_assert_cmpint(dualmic_process(instance.get(), stereo_noise().data(), 10, output.data()), ==, 0);
  assert_failed(dualmic_set(instance.get(), "frame-duration", "0.016"), "drain or reset first");
  assert_failed(dualmic_load_preset(instance.get(), "paper"), "drain or reset first");
  assert_failed(dualmic_load_profile(instance.get(), "laptop"), "drain or reset first");
  g_assert_true(dualmic_load_preset(instance.get(), "recognition"));
  g_assert_cmpint(dualmic_drain(instance.get(), output.data()), ==, 10);
  g_assert_cmpint(dualmic_latency(instance.get()), ==, 511);
  g_assert_true(dualmic_load_preset(instance.get(), "paper"));
  g_assert_cmpint(dualmic_latency(instance.get()), ==, 399);
}

void a_dead_microphone_is_named() {
  const Instance instance = make();
  g_assert_cmpstr(dualmic_fault(instance.get()), ==, "");
  std::vector<float> input = stereo_noise();
  for (std::size_t i = 1; i < input.size(); i += 2) {
    input[i] = 0;
  }
  std::vector<float> output(input.size() / 2);
  for (int repeat = 0; repeat < 8; ++repeat) {
    dualmic_process(instance.get(), input.data(), output.size(), output.data());
  }
  g_assert_true(g_str_has_prefix(dualmic_fault(instance.get()), "Channel 1 carries no sound"));
}

void failures_give_a_reason_and_change_nothing() {
  assert_failed(dualmic_new("mvdr", rate, 1) != nullptr, "choose from dualmic-mvdr");
  assert_failed(dualmic_new("dualmic-mvdr", 4000, 1) != nullptr, "4000 Hz");
  assert_failed(dualmic_new("dualmic-mvdr", rate, 3) != nullptr, "1 or 2");
  assert_failed(dualmic_new(nullptr, rate, 1) != nullptr, "method is NULL");
  assert_failed(dualmic_reset(nullptr), "instance is NULL");
  assert_failed(dualmic_latency(nullptr) != -1, "instance is NULL");
  dualmic_free(nullptr);

  const Instance instance = make();
  assert_failed(dualmic_set(instance.get(), "look", "rear"), "unknown property 'look'");
  assert_failed(dualmic_set(instance.get(), "bypass", nullptr), "value is NULL");
  assert_failed(dualmic_set_number(instance.get(), "max-attenuation", NAN), "max-attenuation must be");
  assert_failed(dualmic_load_preset(instance.get(), "loud"), "unknown preset");
  assert_failed(dualmic_load_profile(instance.get(), "absent.profile"), "absent.profile");
  assert_failed(dualmic_process(instance.get(), nullptr, 1, nullptr) != -1, "is NULL");
  g_assert_cmpint(dualmic_process(instance.get(), nullptr, 0, nullptr), ==, 0);
  std::thread([] { g_assert_cmpstr(dualmic_error(), ==, ""); }).join();
  g_assert_true(run(instance, 160) == run(make(), 160));
}

void blocks_are_the_same_output_late_even_in_place() {
  std::vector<float> expected(dualmic_latency(make().get()));
  std::ranges::copy(run(make(), 160), std::back_inserter(expected));
  for (const std::size_t block : {1, 77, 1024, 8000}) {
    const Instance interleaved = make();
    const Instance planar = make();
    std::vector<float> samples = stereo_noise();
    for (std::size_t first = 0; first < samples.size() / 2; first += block) {
      const std::size_t frames = std::min(block, samples.size() / 2 - first);
      float* both = &samples[2 * first];
      std::vector<float> left(frames);
      std::vector<float> right(frames);
      for (std::size_t i = 0; i < frames; ++i) {
        left[i] = both[2 * i];
        right[i] = both[2 * i + 1];
      }
      const std::array planes{left.data(), right.data()};
      g_assert_true(dualmic_process_planar(planar.get(), planes.data(), frames, &planes[1]));
      g_assert_true(dualmic_process_block(interleaved.get(), both, frames, both));
      g_assert_true(std::equal(both, both + frames, &expected[first]));
      g_assert_true(std::equal(right.begin(), right.end(), &expected[first]));
    }
  }
  const std::array<float*, 2> missing{expected.data(), nullptr};
  assert_failed(dualmic_process_planar(make().get(), missing.data(), 1, missing.data()), "an input is NULL");
}

void any_number_of_channels_can_come_in() {
  constexpr std::size_t channels = 32;
  const std::vector<float> stereo = stereo_noise();
  const std::size_t frames = stereo.size() / 2;
  std::vector<float> expected(frames);
  g_assert_true(dualmic_process_block(make().get(), stereo.data(), frames, expected.data()));
  std::vector<float> wide(channels * frames, 0.5F);
  for (std::size_t i = 0; i < frames; ++i) {
    wide[channels * i + 7] = stereo[2 * i];
    wide[channels * i + 2] = stereo[2 * i + 1];
  }
  const Instance instance = make();
  g_assert_true(dualmic_set(instance.get(), "input-channels", "7,2"));
  g_assert_true(dualmic_set_input_channels(instance.get(), channels));
  g_assert_true(dualmic_process_block(instance.get(), wide.data(), frames, wide.data()));
  g_assert_true(std::equal(expected.begin(), expected.end(), wide.begin()));
  assert_failed(dualmic_set_input_channels(instance.get(), 0), "at least one channel");
}

void every_listed_parameter_takes_its_listed_values() {
  for (const char* method : {"dualmic-mvdr", "backtoback-spatialfilter"}) {
    const Instance instance = make(method);
    std::size_t index = 0;
    for (; const DualmicParameter* parameter = dualmic_parameter(instance.get(), index); ++index) {
      const char* name = parameter->name;
      g_assert_true(dualmic_set(instance.get(), name, parameter->value));
      g_auto(GStrv) choices = g_strsplit(parameter->choices, "|", -1);
      for (char** choice = choices; *choice != nullptr; ++choice) {
        g_assert_true(dualmic_set(instance.get(), name, *choice));
        g_assert_cmpstr(dualmic_parameter(instance.get(), index)->value, ==, *choice);
      }
      if (*parameter->unit != '\0') {
        g_assert_true(dualmic_set_number(instance.get(), name, parameter->maximum));
        assert_failed(dualmic_set_number(instance.get(), name, parameter->maximum + 1), name);
      }
    }
    g_assert_cmpuint(index, >, 15);
  }
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/c-api/bypass-gives-the-primary-channel", bypass_gives_the_primary_channel);
  g_test_add_func("/c-api/reset-keeps-settings-and-profile-only", reset_keeps_settings_and_profile_only);
  g_test_add_func("/c-api/framing-changes-only-when-no-audio-would-be-lost",
                  framing_changes_only_when_no_audio_would_be_lost);
  g_test_add_func("/c-api/a-dead-microphone-is-named", a_dead_microphone_is_named);
  g_test_add_func("/c-api/failures-give-a-reason-and-change-nothing",
                  failures_give_a_reason_and_change_nothing);
  g_test_add_func("/c-api/blocks", blocks_are_the_same_output_late_even_in_place);
  g_test_add_func("/c-api/parameters", every_listed_parameter_takes_its_listed_values);
  g_test_add_func("/c-api/many-channels", any_number_of_channels_can_come_in);
  return g_test_run();
}
