#include "tool/media/enhancing_filter.h"

#include <gst/audio/audio.h>

#include <mutex>

#include "settings/parameters.h"
#include "tool/cli/text.h"
#include "tool/media/pipeline.h"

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

GstElement* add_caps(Pipeline& pipeline, int channels) {
  GstElement* filter = pipeline.add("capsfilter");
  const std::string caps = formatted("audio/x-raw,format=" GST_AUDIO_NE(F32) ",channels=%d", channels);
  gst_util_set_object_arg(G_OBJECT(filter), "caps", caps.c_str());
  return filter;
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

AudioStream::Filter enhancing_filter(const Enhancement& enhancement, int channels, std::array<int, 2> pair) {
  return [=](Pipeline& pipeline, GstElement* last) {
    const auto append = [&last](GstElement* element) {
      link(last, element);
      return last = element;
    };
    append(add_caps(pipeline, channels));
    if (channels != 2 || pair != std::array{0, 1}) {
      GstElement* picker = pipeline.add("audioconvert");
      gst_util_set_object_arg(G_OBJECT(picker), "mix-matrix", picking_matrix(channels, pair).c_str());
      append(picker);
    }
    append(add_element(pipeline, enhancement));
    append(add_caps(pipeline, enhancement.output_channels));
    g_object_set(append(pipeline.add("audiorate")), "skip-to-first", TRUE, nullptr);
    return last;
  };
}

}  // namespace dualmic::tool
