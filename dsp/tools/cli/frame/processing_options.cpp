#include "tools/cli/frame/processing_options.h"

#include <set>

#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "settings/presets.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

Option option_for(const Parameter& parameter) {
  Option option{parameter.name, "NUMBER", parameter.help, 0, true};
  std::string range;
  if (parameter.field.type == ParameterType::boolean) {
    option.placeholder = true_or_false;
  } else if (parameter.field.type == ParameterType::choice) {
    option.placeholder = alternatives(parameter.choices);
  } else if (parameter.field.type == ParameterType::channel_pair) {
    option.placeholder = "A,B";
  } else {
    range = formatted("%g to %g%s%s; ", parameter.minimum, parameter.maximum,
                      *parameter.unit != '\0' ? " " : "", parameter.unit);
  }
  option.help += " (" + range + "default: " + parameter_text(parameter, parameter.default_value) + ")";
  return option;
}

}  // namespace

void add_element_option(CommandLine& line, Method& method) {
  const std::string names = formatted("%s|%s", method_name(Method::mvdr), method_name(Method::back_to_back));
  line.add_handler({"element", names, formatted("The element (default: %s)", method_name(method)), 'e'},
                   [&method](const std::string& name) { method = method_named(name); });
}

ProcessingOptions::ProcessingOptions(CommandLine& line, Method method) : method_(method) {
  add_element_option(line, method_);
  line.add({"preset", alternatives(presets(method)), "Start from one of the element's presets"}, preset_);
  line.add({"profile", "FILE", "What is known about the device: a file, or a built-in's name", 'p'},
           profile_);

  // A property of both elements is one option, described as the default element has it.
  std::set<std::string> added;
  for (const Method owner : {method, method == Method::mvdr ? Method::back_to_back : Method::mvdr}) {
    for (const Parameter& parameter : parameters(owner)) {
      if (added.insert(parameter.name).second) {
        line.add_handler(option_for(parameter), [this, &parameter](const std::string& text) {
          properties_.emplace_back(parameter.name, text);
        });
      }
    }
  }
}

Settings ProcessingOptions::settings() const {
  Settings settings = Settings::defaults(method_);
  try {
    if (!preset_.empty()) {
      apply_preset(settings, preset_);
    }
    for (const auto& [name, text] : properties_) {
      set_parameter(settings, name, text);
    }
  } catch (const Error& error) {
    throw UsageError(formatted("%s: %s", method_name(method_), error.what()));
  }
  return settings;
}

Profile ProcessingOptions::profile() const {
  return profile_.empty() ? Profile{} : load_profile(profile_, method_);
}

}  // namespace dualmic::tool
