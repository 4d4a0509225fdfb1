#include "settings/parameters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "core/number_text.h"
#include "settings/find_named.h"

namespace dualmic {
namespace {

struct NamedMethod {
  const char* name;
  Method method;
};
constexpr std::array methods{NamedMethod{"dualmic-mvdr", Method::mvdr},
                             NamedMethod{"backtoback-spatialfilter", Method::back_to_back}};

constexpr std::array booleans{Choice{"false", ""}, Choice{"true", ""}};

constexpr std::array post_filters{
    Choice{"none", "No speech model: only the spatial processing"},
    Choice{"omlsa", "Log-spectral gain from a statistical speech model"},
    Choice{"learned", "Small neural network: the best quality"},
};

constexpr std::array fault_handlings{
    Choice{"repair", "Warn of a faulty microphone, and work round it"},
    Choice{"warn", "Warn, but use the channels as they come"},
    Choice{"off", "Do not look for faults"},
};

constexpr std::array common_parameters{
    Parameter{.name = "post-filter",
              .help = "What removes the noise that the beam lets through",
              .field = field<&Settings::post_filter>(),
              .default_value = static_cast<double>(PostFilterKind::learned),
              .choices = post_filters},
    Parameter{.name = "max-attenuation",
              .help = "The most that any sound is turned down after the beam",
              .unit = "dB",
              .field = field<&Settings::max_attenuation>(),
              .maximum = 100,
              .default_value = 35},
    Parameter{.name = "primary-channel",
              .help = "The channel of the main microphone: the one nearer the talker, or facing front",
              .field = field<&Settings::primary_channel>(),
              .maximum = 1},
    Parameter{.name = "input-channels",
              .help = "The two microphones among the input's channels, counted from 0; primary-channel "
                      "chooses between them",
              .field = field<&Settings::input_channels>(),
              .default_value = static_cast<double>(ChannelPair(0, 1)),
              .live = false},
    Parameter{.name = "stereo-image",
              .help = "Give two channels, with each voice as each microphone hears it",
              .field = field<&Settings::stereo_image>(),
              .live = false},
    Parameter{.name = "fault-handling",
              .help = "What to do about a dead, duplicated, hissing or miswired microphone",
              .field = field<&Settings::fault_handling>(),
              .choices = fault_handlings},
    Parameter{.name = "bypass",
              .help = "Pass the primary channel unprocessed, with the same latency",
              .field = field<&Settings::bypass>()},
    Parameter{.name = "frame-duration",
              .help = "Length of a frame, which is also the latency",
              .unit = "seconds",
              .field = field<&Settings::frame_duration>(),
              .minimum = 0.016,
              .maximum = 0.064,
              .default_value = 0.032,
              .live = false},
    Parameter{.name = "overlap",
              .help = "Overlap of successive frames, rounded to 1 - 1/n; 0.75 takes twice the CPU of 0.5",
              .unit = "share of a frame",
              .field = field<&Settings::overlap>(),
              .minimum = 0.5,
              .maximum = 0.875,
              .default_value = 0.5,
              .live = false},
};

std::vector<Parameter> with_common(std::span<const Parameter> own) {
  std::vector<Parameter> all(common_parameters.begin(), common_parameters.end());
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

void check_range(const Parameter& parameter, double value) {
  if (parameter.field.type == ParameterType::channel_pair) {
    const ChannelPair pair(value >= 0 && value < 100 ? value : 0);
    if (static_cast<double>(pair) != value || pair.first == pair.second ||
        pair.channels_needed() > most_input_channels) {
      throw Error(std::string(parameter.name) + " must be two different channels from 0 to 7, such as 0,3");
    }
    return;
  }
  const double maximum = highest(parameter);
  const bool real = parameter.field.type == ParameterType::real;
  if (!(value >= parameter.minimum && value <= maximum) || (!real && value != std::floor(value))) {
    throw Error(std::string(parameter.name) + " must be a " + (real ? "" : "whole ") + "number from " +
                to_text(parameter.minimum) + " to " + to_text(maximum) + ", not " + to_text(value));
  }
}

// NaN for anything but two digits with a comma between them.
double channel_pair_in(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const bool valid = packed.size() == 3 && is_digit(packed[0]) && packed[1] == ',' && is_digit(packed[2]);
  return valid ? static_cast<double>(ChannelPair(packed[0] - '0', packed[2] - '0')) : NAN;
}

}  // namespace

std::span<const Choice> choices_of(const Parameter& parameter) {
  return parameter.field.type == ParameterType::boolean ? booleans : parameter.choices;
}

double highest(const Parameter& parameter) {
  const auto choices = choices_of(parameter);
  return choices.empty() ? parameter.maximum : static_cast<double>(choices.size() - 1);
}

const char* method_name(Method method) { return methods.at(static_cast<std::size_t>(method)).name; }

Method method_named(std::string_view name) { return find_named(methods, name, "element").method; }

const std::vector<Parameter>& parameters(Method method) {
  static const std::array tables{with_common(mvdr::own_parameters()),
                                 with_common(backtoback::own_parameters())};
  return tables.at(static_cast<std::size_t>(method));
}

const Parameter& parameter_named(Method method, std::string_view name) {
  return find_named(parameters(method), name, "property");
}

Settings Settings::defaults(Method method) {
  Settings settings{.method = method};
  for (const Parameter& parameter : parameters(method)) {
    parameter.field.set(settings, parameter.default_value);
  }
  return settings;
}

Settings with_tuning(const Settings& settings, std::span<const std::pair<std::string, double>> tuning) {
  Settings tuned = settings;
  for (const auto& [name, value] : tuning) {
    for (const Parameter& parameter : parameters(settings.method)) {
      if (name == parameter.name) {
        set_parameter(tuned, name, value, Origin::profile);
      }
    }
  }
  return tuned;
}

void set_parameter(Settings& settings, std::string_view name, double value, Origin origin) {
  const Parameter& parameter = parameter_named(settings.method, name);
  check_range(parameter, value);
  Origin& current = settings.origins.at(&parameter - parameters(settings.method).data());
  if (origin >= current) {
    current = origin;
    parameter.field.set(settings, value);
  }
}

void set_parameter(Settings& settings, std::string_view name, std::string_view text, Origin origin) {
  const Parameter& parameter = parameter_named(settings.method, name);
  const auto choices = choices_of(parameter);
  double value = 0;
  if (parameter.field.type == ParameterType::channel_pair) {
    value = channel_pair_in(text);
  } else if (choices.empty()) {
    const std::optional<double> number = number_in(text);
    value = number.value_or(0);
    if (!number) {
      throw Error(std::string(name) + " must be a number, not '" + std::string(text) + "'");
    }
  } else {
    value = static_cast<double>(&find_named(choices, text, name) - choices.data());
  }
  set_parameter(settings, name, value, origin);
}

std::string parameter_text(const Parameter& parameter, double value) {
  check_range(parameter, value);
  if (parameter.field.type == ParameterType::channel_pair) {
    return std::to_string(ChannelPair(value).first) + "," + std::to_string(ChannelPair(value).second);
  }
  const auto choices = choices_of(parameter);
  return choices.empty() ? to_text(value) : choices[static_cast<std::size_t>(value)].name;
}

const char* conflict_in(const Settings& settings, bool profile_has_talker) {
  if (settings.method != Method::mvdr || profile_has_talker) {
    return nullptr;
  }
  if (settings.mvdr.direction >= 0 && settings.mic_spacing == 0) {
    return "direction has no effect without mic-spacing, so the element is not aimed";
  }
  if (settings.mvdr.voices == mvdr::Voices::aimed && settings.mvdr.direction < 0) {
    return "voices=aimed needs a profile, or mic-spacing and direction, so every voice is kept";
  }
  return nullptr;
}

}  // namespace dualmic
