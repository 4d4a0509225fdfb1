// The LADSPA plugin, loaded as a host would.
#include <algorithm>

#include "dualmic.h"
#include "support/ladspa_host.h"

namespace {

using dualmic::test::LadspaHost;

constexpr int rate = 16000;

std::array<std::vector<float>, 2> noise() {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  std::array channels{std::vector<float>(rate), std::vector<float>(rate)};
  for (std::vector<float>& channel : channels) {
    std::ranges::generate(channel, [&] { return g_rand_double_range(random, -0.3, 0.3); });
  }
  return channels;
}

constexpr std::array variants{std::pair{"dualmic-mvdr", "dualmic-mvdr"},
                              std::pair{"dualmic-mono", "dualmic-mvdr"},
                              std::pair{"backtoback-spatialfilter", "backtoback-spatialfilter"}};

void defaults_are_those_of_the_library() {
  for (const auto& [label, method] : variants) {
    LadspaHost host(label);
    Dualmic* library = dualmic_new(method, rate, 1);
    for (std::size_t i = 0; const DualmicParameter* parameter = dualmic_parameter(library, i); ++i) {
      if (*parameter->unit != '\0') {
        const double value = g_ascii_strtod(parameter->value, nullptr);
        g_assert_cmpfloat(std::abs(host.controls.at(parameter->name) - value), <=, 1e-6 * std::abs(value));
      }
    }
    auto sound = noise();
    const std::array planes{sound[0].data(), sound[1].data()};
    dualmic_set_input_channels(library, host.inputs);
    dualmic_process_planar(library, planes.data(), rate, planes.data());
    dualmic_free(library);
    host.activate();
    const std::vector<float> output = host.run(noise(), rate);
    for (std::size_t i = 0; i < output.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(output[i], sound[0][i], 2e-3);
    }
    for (const std::size_t block : {1, 100, 1024}) {
      host.activate();
      g_assert_true(host.run(noise(), block) == output);
    }
  }
}

void the_reported_latency_is_the_real_one() {
  for (const float duration : {0.016F, 0.032F}) {
    LadspaHost host("dualmic-mvdr");
    host.controls.at("frame-duration") = duration;
    host.activate();
    host.controls.at("bypass") = 1;
    const std::vector<float> output = host.run(noise(), 64);
    const auto latency = static_cast<std::size_t>(host.controls.at("latency"));
    g_assert_cmpuint(latency, ==, std::lround(duration * rate) - 1);
    const std::vector<float> input = noise()[0];
    for (std::size_t i = 0; i < output.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(output[i], i < latency ? 0 : input[i - latency], 1e-5);
    }
  }
}

void no_control_value_does_harm() {
  for (const auto& [label, method] : variants) {
    for (const float value : {NAN, -INFINITY, INFINITY, 0.5F, 1e30F}) {
      LadspaHost host(label);
      for (auto& control : host.controls) {
        control.second = control.first == "bypass" || control.first == "profile" ? 0 : value;
      }
      host.activate();
      g_assert_true(
          std::ranges::all_of(host.run(noise(), 256), [](float sample) { return std::abs(sample) < 4; }));
    }
    g_assert_null(dualmic::test::ladspa_plugin(label).instantiate(&dualmic::test::ladspa_plugin(label), 100));
  }
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/ladspa/defaults", defaults_are_those_of_the_library);
  g_test_add_func("/ladspa/latency", the_reported_latency_is_the_real_one);
  g_test_add_func("/ladspa/bad-controls", no_control_value_does_harm);
  return g_test_run();
}
