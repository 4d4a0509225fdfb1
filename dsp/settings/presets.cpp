#include "settings/presets.h"

#include "settings/find_named.h"
#include "settings/parameters.h"

namespace dualmic {

std::span<const Preset> presets(Method method) {
  return method == Method::mvdr ? mvdr::own_presets() : backtoback::own_presets();
}

void apply_preset(Settings& settings, std::string_view name) {
  const auto all = presets(settings.method);
  const Preset& chosen = find_named(all, name, "preset");
  for (const Preset& preset : all) {
    for (const PresetValue& value : preset.values) {
      const Parameter& parameter = parameter_named(settings.method, value.parameter);
      parameter.field.set(settings, parameter.default_value);
    }
  }
  for (const PresetValue& value : chosen.values) {
    set_parameter(settings, value.parameter, value.text);
  }
}

}  // namespace dualmic
