#include "settings/presets.h"

#include "settings/find_named.h"
#include "settings/parameters.h"

namespace dualmic {

std::span<const Preset> presets(Method method) {
  return method == Method::mvdr ? mvdr::own_presets() : backtoback::own_presets();
}

void undo_preset(Settings& settings) {
  for (std::size_t index = 0; const Parameter& parameter : parameters(settings.method)) {
    if (Origin& origin = settings.origins.at(index++); origin == Origin::preset) {
      origin = Origin::built_in;
      parameter.field.set(settings, parameter.default_value);
    }
  }
}

void apply_preset(Settings& settings, std::string_view name) {
  const Preset& chosen = find_named(presets(settings.method), name, "preset");
  undo_preset(settings);
  for (const PresetValue& value : chosen.values) {
    set_parameter(settings, value.parameter, value.text, Origin::preset);
  }
}

}  // namespace dualmic
