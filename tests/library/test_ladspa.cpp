// The LADSPA plugin, loaded as a host would.
#include <dlfcn.h>
#include <glib.h>
#include <ladspa.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "dualmic.h"

namespace {

constexpr int rate = 16000;

const LADSPA_Descriptor& plugin(const std::string& label) {
  static void* const library = dlopen(g_getenv("LADSPA_PLUGIN"), RTLD_NOW);
  g_assert_nonnull(library);
  const auto descriptor = reinterpret_cast<LADSPA_Descriptor_Function>(dlsym(library, "ladspa_descriptor"));
  unsigned long index = 0;
  while (descriptor(index)->Label != label) {
    ++index;
  }
  return *descriptor(index);
}

// As ladspa.h defines them.
float default_of(const LADSPA_PortRangeHint& hint) {
  const std::map<int, float> shares{{LADSPA_HINT_DEFAULT_MINIMUM, 0},
                                    {LADSPA_HINT_DEFAULT_LOW, 0.25F},
                                    {LADSPA_HINT_DEFAULT_MIDDLE, 0.5F},
                                    {LADSPA_HINT_DEFAULT_MAXIMUM, 1}};
  const int kind = hint.HintDescriptor & LADSPA_HINT_DEFAULT_MASK;
  if (shares.contains(kind)) {
    return std::lerp(hint.LowerBound, hint.UpperBound, shares.at(kind));
  }
  return kind == LADSPA_HINT_DEFAULT_1 ? 1 : 0;
}

class Host {
public:
  explicit Host(const std::string& label)
      : plugin_(plugin(label)), handle_(plugin_.instantiate(&plugin_, rate)) {
    for (unsigned long port = 0; port < plugin_.PortCount; ++port) {
      if (LADSPA_IS_PORT_CONTROL(plugin_.PortDescriptors[port])) {
        plugin_.connect_port(handle_, port,
                             &(controls[plugin_.PortNames[port]] = default_of(plugin_.PortRangeHints[port])));
      } else if (LADSPA_IS_PORT_INPUT(plugin_.PortDescriptors[port])) {
        ++inputs;
      }
    }
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { plugin_.cleanup(handle_); }

  void activate() { plugin_.activate(handle_); }

  // The outputs overwrite the inputs.
  std::vector<float> run(std::array<std::vector<float>, 2> sound, std::size_t block) {
    for (std::size_t first = 0; first < sound[0].size(); first += block) {
      for (int port = 0; port < 2 * inputs; ++port) {
        plugin_.connect_port(handle_, port, &sound.at(port % inputs)[first]);
      }
      plugin_.run(handle_, std::min(block, sound[0].size() - first));
    }
    return sound[0];
  }

  std::map<std::string, float> controls;
  int inputs = 0;

private:
  const LADSPA_Descriptor& plugin_;
  LADSPA_Handle handle_;
};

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
    Host host(label);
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
    Host host("dualmic-mvdr");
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
      Host host(label);
      for (auto& control : host.controls) {
        control.second = control.first == "bypass" || control.first == "profile" ? 0 : value;
      }
      host.activate();
      g_assert_true(
          std::ranges::all_of(host.run(noise(), 256), [](float sample) { return std::abs(sample) < 4; }));
    }
    g_assert_null(plugin(label).instantiate(&plugin(label), 100));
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
