// The one definition of each parameter. Properties, options and the manual's reference come from here.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "settings/settings.h"

namespace dualmic {

enum class ParameterType { real, integer, boolean, choice, channel_pair };

// A member of Settings, read and written as a double.
struct Field {
  ParameterType type;
  double (*get)(const Settings&);
  void (*set)(Settings&, double);
};

// field<&Settings::overlap>(), or field<&Settings::mvdr, &mvdr::Tuning::direction>().
template <auto... Path>
constexpr Field field() {
  using Value = std::remove_reference_t<decltype((std::declval<Settings&>().*....*Path))>;
  ParameterType type = std::is_enum_v<Value> ? ParameterType::choice : ParameterType::real;
  if (std::is_integral_v<Value>) {
    type = std::is_same_v<Value, bool> ? ParameterType::boolean : ParameterType::integer;
  }
  if (std::is_same_v<Value, ChannelPair>) {
    type = ParameterType::channel_pair;
  }
  return {type, [](const Settings& settings) { return static_cast<double>((settings.*....*Path)); },
          [](Settings& settings, double value) { (settings.*....*Path) = static_cast<Value>(value); }};
}

// In the order of the enumeration that it stands for.
struct Choice {
  const char* name;
  const char* help;
};

struct Parameter {
  const char* name;
  const char* help;
  const char* unit = "";
  Field field;
  double minimum = 0;  // the range is for real and integer parameters
  double maximum = 0;
  double default_value = 0;
  std::span<const Choice> choices;
  bool live = true;  // false: fixed once audio flows
};

// Those of a boolean too.
std::span<const Choice> choices_of(const Parameter& parameter);
// Its maximum, or the number of its last choice.
double highest(const Parameter& parameter);

// The element's name: "dualmic-mvdr" or "backtoback-spatialfilter".
const char* method_name(Method method);
// This and the functions below throw Error, saying what would be accepted.
Method method_named(std::string_view name);

const std::vector<Parameter>& parameters(Method method);
const Parameter& parameter_named(Method method, std::string_view name);

// Takes a number (in any locale, with a point), true or false, the name of a choice, or two channels as
// "0,1". The value stays as it is if it has a later origin than this one.
void set_parameter(Settings& settings, std::string_view name, std::string_view text,
                   Origin origin = Origin::user);
void set_parameter(Settings& settings, std::string_view name, double value, Origin origin = Origin::user);
// As set_parameter() takes it.
std::string parameter_text(const Parameter& parameter, double value);

// With a profile's tuning, wherever neither a preset nor the user has set a value. Names that only the other
// method has are passed over.
Settings with_tuning(const Settings& settings, std::span<const std::pair<std::string, double>> tuning);

// One line on values that make no sense together, or null.
const char* conflict_in(const Settings& settings, bool profile_has_talker);

}  // namespace dualmic

namespace dualmic::mvdr {
std::span<const Parameter> own_parameters();
}
namespace dualmic::backtoback {
std::span<const Parameter> own_parameters();
}
