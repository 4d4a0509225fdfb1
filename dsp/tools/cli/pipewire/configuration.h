// The text of the PipeWire configuration that makes the clean microphone.
#pragma once

#include <string>

#include "settings/settings.h"

namespace dualmic::tool {

inline constexpr const char* clean_microphone_name = "clean-microphone";

struct VirtualMicrophone {
  std::string plugin;  // its path
  std::string source;  // a node's name, or empty for the default source
  bool echo_cancel = false;
  Settings settings;
  int profile = 0;  // as the plugin's control counts them
};

// Throws Error for a name or a path that is not UTF-8.
std::string pipewire_configuration(const VirtualMicrophone& microphone);
// The plugin, the source and echo_cancel of such a text.
VirtualMicrophone read_pipewire_configuration(const std::string& text);

}  // namespace dualmic::tool
