// Loads the plugin that $LADSPA_PLUGIN names, as a host would.
#pragma once

#include <dlfcn.h>
#include <glib.h>
#include <ladspa.h>

#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

namespace dualmic::test {

inline const LADSPA_Descriptor& ladspa_plugin(const std::string& label) {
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
inline float default_of(const LADSPA_PortRangeHint& hint) {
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

class LadspaHost {
public:
  explicit LadspaHost(const std::string& label, int rate = 16000)
      : plugin_(ladspa_plugin(label)), handle_(plugin_.instantiate(&plugin_, rate)) {
    for (unsigned long port = 0; port < plugin_.PortCount; ++port) {
      if (LADSPA_IS_PORT_CONTROL(plugin_.PortDescriptors[port])) {
        plugin_.connect_port(handle_, port,
                             &(controls[plugin_.PortNames[port]] = default_of(plugin_.PortRangeHints[port])));
      } else if (LADSPA_IS_PORT_INPUT(plugin_.PortDescriptors[port])) {
        ++inputs;
      }
    }
  }
  LadspaHost(const LadspaHost&) = delete;
  LadspaHost& operator=(const LadspaHost&) = delete;
  ~LadspaHost() { plugin_.cleanup(handle_); }

  void activate() { plugin_.activate(handle_); }

  // The outputs overwrite the inputs.
  std::vector<float> run(std::array<std::vector<float>, 2> sound, std::size_t block) {
    for (std::size_t first = 0; first < sound[0].size(); first += block) {
      for (int port = 0; port < 2 * inputs; ++port) {
        plugin_.connect_port(handle_, port, &sound.at(port % inputs)[first]);
      }
      plugin_.run(handle_, std::min(block, sound[0].size() - first));
    }
    return std::move(sound[0]);
  }

  std::map<std::string, float> controls;
  int inputs = 0;

private:
  const LADSPA_Descriptor& plugin_;
  LADSPA_Handle handle_;
};

}  // namespace dualmic::test
