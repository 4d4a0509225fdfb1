#include "properties.h"

#include <vector>

#include "core/error.h"
#include "settings/parameters.h"

namespace dualmic::gst {
namespace {

enum PropertyId : guint { profile_id = 1, post_messages_id, interval_id, first_parameter_id };

GParamFlags flags(int extra) { return static_cast<GParamFlags>(G_PARAM_READWRITE | extra); }

// "post-filter" becomes "Post Filter", or "PostFilter" with no separator.
std::string title_case(std::string_view name, const char* separator) {
  std::string title;
  bool starts_word = true;
  for (const char letter : name) {
    if (letter == '-') {
      title += separator;
    } else {
      title += starts_word ? g_ascii_toupper(letter) : letter;
    }
    starts_word = letter == '-';
  }
  return title;
}

GType register_choices(GObjectClass* klass, const Parameter& parameter) {
  // Like the type, the values last as long as the process.
  auto* values = g_new0(GEnumValue, parameter.choices.size() + 1);
  for (int i = 0; const Choice& choice : parameter.choices) {
    values[i] = {i, choice.help, choice.name};
    ++i;
  }
  const std::string name = G_OBJECT_CLASS_NAME(klass) + title_case(parameter.name, "");
  return g_enum_register_static(name.c_str(), values);
}

GParamSpec* specify(GObjectClass* klass, const Parameter& parameter) {
  const std::string title = title_case(parameter.name, " ");
  std::string help = parameter.help;
  if (*parameter.unit != '\0') {
    help.append(" (").append(parameter.unit).append(")");
  }
  const GParamFlags access =
      flags(parameter.live ? GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE : GST_PARAM_MUTABLE_READY);
  const auto whole_default = static_cast<int>(parameter.default_value);
  switch (parameter.field.type) {
    case ParameterType::integer:
      return g_param_spec_int(parameter.name, title.c_str(), help.c_str(),
                              static_cast<int>(parameter.minimum), static_cast<int>(parameter.maximum),
                              whole_default, access);
    case ParameterType::boolean:
      return g_param_spec_boolean(parameter.name, title.c_str(), help.c_str(), whole_default, access);
    case ParameterType::choice:
      return g_param_spec_enum(parameter.name, title.c_str(), help.c_str(),
                               register_choices(klass, parameter), whole_default, access);
    case ParameterType::channel_pair:
      return g_param_spec_string(parameter.name, title.c_str(), help.c_str(),
                                 parameter_text(parameter, parameter.default_value).c_str(), access);
    default:
      return g_param_spec_double(parameter.name, title.c_str(), help.c_str(), parameter.minimum,
                                 parameter.maximum, parameter.default_value, access);
  }
}

double to_number(const GValue* value, ParameterType type) {
  switch (type) {
    case ParameterType::integer:
      return g_value_get_int(value);
    case ParameterType::boolean:
      return g_value_get_boolean(value);
    case ParameterType::choice:
      return g_value_get_enum(value);
    default:
      return g_value_get_double(value);
  }
}

void from_number(GValue* value, const Parameter& parameter, double number) {
  switch (parameter.field.type) {
    case ParameterType::channel_pair:
      return g_value_set_string(value, parameter_text(parameter, number).c_str());
    case ParameterType::integer:
      return g_value_set_int(value, static_cast<int>(number));
    case ParameterType::boolean:
      return g_value_set_boolean(value, static_cast<gboolean>(number));
    case ParameterType::choice:
      return g_value_set_enum(value, static_cast<int>(number));
    default:
      return g_value_set_double(value, number);
  }
}

const Parameter& parameter_of(const Options& options, guint id) {
  return parameters(options.settings.method).at(id - first_parameter_id);
}

void set_input_channels(Options& options, const Parameter& parameter, const char* text) {
  try {
    set_parameter(options.settings, parameter.name,
                  text != nullptr ? text : parameter_text(parameter, parameter.default_value));
    options.input_channels_error.clear();
  } catch (const Error& error) {
    options.input_channels_error = error.what();
  }
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  change_options(as_element(object), [=](Options& options) {
    if (id == profile_id) {
      const char* text = g_value_get_string(value);
      options.profile = text != nullptr ? text : "";
      options.user_set_profile = text != nullptr;
    } else if (id == post_messages_id) {
      options.post_messages = g_value_get_boolean(value) != FALSE;
    } else if (id == interval_id) {
      options.interval = g_value_get_uint64(value);
    } else if (const Parameter& parameter = parameter_of(options, id); G_VALUE_HOLDS_STRING(value)) {
      set_input_channels(options, parameter, g_value_get_string(value));
    } else {
      set_parameter(options.settings, parameter.name, to_number(value, parameter.field.type));
    }
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  Element* element = as_element(object);
  guarded(element, [&] {
    const Options options = element->state->options.get();
    if (id == profile_id) {
      g_value_set_string(value, options.profile.empty() ? nullptr : options.profile.c_str());
    } else if (id == post_messages_id) {
      g_value_set_boolean(value, static_cast<gboolean>(options.post_messages));
    } else if (id == interval_id) {
      g_value_set_uint64(value, options.interval);
    } else {
      const Parameter& parameter = parameter_of(options, id);
      from_number(value, parameter, parameter.field.get(options.settings));
    }
  });
}

}  // namespace

void install_properties(GObjectClass* klass, Method method) {
  klass->set_property = set_property;
  klass->get_property = get_property;
  for (guint id = first_parameter_id; const Parameter& parameter : parameters(method)) {
    g_object_class_install_property(klass, id++, specify(klass, parameter));
  }
  g_object_class_install_property(
      klass, profile_id,
      g_param_spec_string("profile", "Profile",
                          "What is known about the device: a file from 'dualmic calibrate', or the name of a "
                          "built-in profile. Optional",
                          nullptr, flags(GST_PARAM_MUTABLE_READY)));
  g_object_class_install_property(
      klass, post_messages_id,
      g_param_spec_boolean(
          "post-messages", "Post Messages",
          "Post a 'dualmic' element message for each interval, with speech-presence (0 to 1), "
          "snr and attenuation (dB), and where the dominant sound comes from",
          FALSE, flags(GST_PARAM_MUTABLE_PLAYING)));
  g_object_class_install_property(
      klass, interval_id,
      g_param_spec_uint64("interval", "Interval", "Time between messages, at least one hop (nanoseconds)", 1,
                          G_MAXUINT64, Options().interval, flags(GST_PARAM_MUTABLE_PLAYING)));
}

bool change_options(Element* element, const std::function<void(Options&)>& edit) {
  const char* refused = nullptr;
  const bool ran = guarded(element, [&] { refused = element->state->options.change(edit); });
  if (refused != nullptr) {
    post_warning(element,
                 std::string(refused) + " can change only in the NULL or READY state; nothing changed");
  }
  return ran && refused == nullptr;
}

}  // namespace dualmic::gst
