#pragma once

#include <span>
#include <string_view>

#include "settings/settings.h"

namespace dualmic {

struct PresetValue {
  const char* parameter;
  const char* text;
};

struct Preset {
  const char* name;
  const char* help;
  std::span<const PresetValue> values;
};

std::span<const Preset> presets(Method method);

// Returns what the previous preset set to its defaults.
void undo_preset(Settings& settings);
// Undoes the previous preset, and sets what this one names and the user has not set. Throws Error for an
// unknown name.
void apply_preset(Settings& settings, std::string_view name);

}  // namespace dualmic

namespace dualmic::mvdr {
std::span<const Preset> own_presets();
}
namespace dualmic::backtoback {
std::span<const Preset> own_presets();
}
