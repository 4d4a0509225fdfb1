#include "tools/cli/media/enhancing_filter.h"

#include <mutex>

#include "settings/parameters.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/pipeline.h"

extern "C" {
GST_PLUGIN_STATIC_DECLARE(dualmic);
}

namespace dualmic::tool {
namespace {

std::string picking_matrix(int channels, std::array<int, 2> pair) {
  std::string rows;
  for (const int picked : pair) {
    rows += rows.empty() ? "<" : ",<";
    for (int channel = 0; channel < channels; ++channel) {
      rows += formatted("%s(float)%d", channel == 0 ? "" : ",", static_cast<int>(channel == picked));
    }
    rows += ">";
  }
  return "<" + rows + ">";
}

GstElement* add_element(Pipeline& pipeline, const Enhancement& enhancement) {
  static std::once_flag once;
  std::call_once(once, [] { GST_PLUGIN_STATIC_REGISTER(dualmic); });
  const Settings& settings = enhancement.settings;
  GstElement* element = pipeline.add(method_name(settings.method));
  for (const Parameter& parameter : parameters(settings.method)) {
    const double value = parameter.field.get(settings);
    if (parameter.field.type == ParameterType::real) {
      g_object_set(element, parameter.name, value, nullptr);
    } else {
      g_object_set(element, parameter.name, static_cast<int>(value), nullptr);
    }
  }
  g_object_set(element, "profile", enhancement.profile.c_str(), nullptr);
  return element;
}

}  // namespace

AudioStream::Filter enhancing_filter(const Enhancement& enhancement) {
  return [enhancement](Pipeline& pipeline, GstElement* last, int channels) {
    const auto pair = enhancement.pair.among(channels, pipeline.subject());
    if (enhancement.pair.chosen()) {
      GstElement* picker = pipeline.add("audioconvert");
      gst_util_set_object_arg(G_OBJECT(picker), "mix-matrix", picking_matrix(channels, pair).c_str());
      last = link(last, picker);
    }
    last = link(last, add_element(pipeline, enhancement));
    last = link(last, pipeline.add_caps(formatted("audio/x-raw,channels=%d", enhancement.output_channels)));
    return link(last, pipeline.add("audiorate"));
  };
}

}  // namespace dualmic::tool
