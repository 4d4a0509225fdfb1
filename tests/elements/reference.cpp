// Prints docs/properties.md, from the elements' properties and presets.
#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "owned.h"
#include "settings/parameters.h"
#include "settings/presets.h"

namespace dualmic {
namespace {

std::string number(double value) {
  std::array<char, G_ASCII_DTOSTR_BUF_SIZE> text{};
  return g_ascii_formatd(text.data(), text.size(), "%.10g", value);
}

std::string code(const std::string& text) { return "`" + text + "`"; }

std::string row_for(GParamSpec* spec) {
  std::string values;
  std::string initial;
  std::string meaning = g_param_spec_get_blurb(spec);
  const GValue* value = g_param_spec_get_default_value(spec);
  if (G_IS_PARAM_SPEC_ENUM(spec)) {
    GEnumClass* choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    for (const GEnumValue& choice : std::span(choices->values, choices->n_values)) {
      values += (values.empty() ? "" : ", ") + code(choice.value_nick);
      meaning += "<br>" + code(choice.value_nick) + ": " + choice.value_name;
    }
    initial = code(g_enum_get_value(choices, g_value_get_enum(value))->value_nick);
  } else if (G_IS_PARAM_SPEC_BOOLEAN(spec)) {
    values = "`true`, `false`";
    initial = code(g_value_get_boolean(value) != FALSE ? "true" : "false");
  } else if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    values = number(G_PARAM_SPEC_DOUBLE(spec)->minimum) + " to " + number(G_PARAM_SPEC_DOUBLE(spec)->maximum);
    initial = number(g_value_get_double(value));
  } else if (G_IS_PARAM_SPEC_INT(spec)) {
    values = number(G_PARAM_SPEC_INT(spec)->minimum) + " to " + number(G_PARAM_SPEC_INT(spec)->maximum);
    initial = number(g_value_get_int(value));
  } else if (G_IS_PARAM_SPEC_UINT64(spec)) {
    values = std::to_string(G_PARAM_SPEC_UINT64(spec)->minimum) + " or more";
    initial = std::to_string(g_value_get_uint64(value));
  } else {
    values = "text";
    initial = g_value_get_string(value) != nullptr ? code(g_value_get_string(value)) : "none";
  }
  const char* live = (spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0 ? "yes" : "no";
  return "| " + code(spec->name) + " | " + values + " | " + initial + " | " + live + " | " + meaning + " |\n";
}

// In the order in which they were installed.
std::vector<std::string> rows_for(Method method) {
  const gst::Owned<GstElement> element(gst_element_factory_make(method_name(method), nullptr));
  guint count = 0;
  g_autofree GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(element.get()), &count);
  std::vector<std::string> rows;
  for (GParamSpec* spec : std::span(specs, count)) {
    if (spec->owner_type == G_OBJECT_TYPE(element.get())) {
      rows.push_back(row_for(spec));
    }
  }
  return rows;
}

std::string preset_table(Method method) {
  std::string table = "\n| Preset | Purpose | Sets |\n|---|---|---|\n";
  for (const Preset& preset : presets(method)) {
    table += "| " + code(preset.name) + " | " + preset.help + " |";
    for (const PresetValue& value : preset.values) {
      table += " " + code(std::string(value.parameter) + "=" + value.text);
    }
    table += " |\n";
  }
  return table;
}

std::string page() {
  const std::array rows{rows_for(Method::mvdr), rows_for(Method::back_to_back)};
  const auto table_of = [&](Method method, bool shared) {
    const auto index = static_cast<std::size_t>(method);
    std::string table = "| Property | Values | Default | Live | Meaning |\n|---|---|---|---|---|\n";
    for (const std::string& row : rows.at(index)) {
      if (std::ranges::contains(rows.at(1 - index), row) == shared) {
        table += row;
      }
    }
    return table;
  };
  std::string text =
      "<!-- Generated: run `ninja -C build update-properties` after changing a parameter. -->\n"
      "# Properties and presets\n\n"
      "A live property can change while audio flows; the others only in the NULL and READY states.\n"
      "[The elements](elements.md) explains how changes and presets take effect.\n\n"
      "## Both elements\n\n" +
      table_of(Method::mvdr, true);
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    text += "\n## " + code(method_name(method)) + "\n\n" + table_of(method, false) + preset_table(method);
  }
  return text;
}

}  // namespace
}  // namespace dualmic

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  return std::fputs(dualmic::page().c_str(), stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
