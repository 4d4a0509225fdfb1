#include "tools/cli/pipewire/configuration.h"

#include <json-glib/json-glib.h>

#include "core/error.h"
#include "ladspa/ports.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

constexpr const char* cancelled_name = "clean-microphone.echo-cancelled";
constexpr const char* echo_cancel_module = "libpipewire-module-echo-cancel";

// As a JSON string, which PipeWire reads back as the same text.
std::string quoted(const std::string& text) {
  if (g_utf8_validate(text.c_str(), -1, nullptr) == FALSE) {
    throw Error("PipeWire's configuration cannot hold '" + text + "', which is not UTF-8");
  }
  g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text.c_str());
  return take_string(json_to_string(node, FALSE));
}

// The first string that a line of its own gives this key, or nothing.
std::string first_value(const std::string& text, const std::string& key) {
  for (std::string& line : split(text, "\n")) {
    if (const std::string_view stripped = g_strchug(line.data()); stripped.starts_with(key + " = ")) {
      g_autoptr(JsonNode) node = json_from_string(line.c_str() + key.size() + 3, nullptr);
      const char* value =
          node != nullptr && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : nullptr;
      return value != nullptr ? value : "";
    }
  }
  return "";
}

std::string port(const char* name) { return formatted(" \"dualmic:%s\"", name); }

// Enough of the device's channels for the pair, and which of the plugin's inputs each goes to.
struct Wiring {
  explicit Wiring(ChannelPair pair) {
    const int count = std::max(pair.channels_needed(), 2);
    for (int channel = 0; channel < count; ++channel) {
      // Channels with no position of their own are linked in order.
      positions += count > 2 ? formatted(" AUX%d", channel) : (channel == 0 ? " FL" : " FR");
      inputs += channel == pair.first || channel == pair.second
                    ? port(ladspa::input_names.at(channel == pair.first ? 0 : 1))
                    : " null";
    }
  }

  std::string positions, inputs;
};

// A passive stream does not keep the microphone open, and remixing would blend the microphones.
std::string capture_properties(const char* name, const std::string& target, const Wiring& wiring) {
  return formatted(R"(      capture.props = {
        node.name = %s
        node.passive = true
        stream.dont-remix = true
        audio.position = [%s ]
%s      }
)",
                   name, wiring.positions.c_str(),
                   target.empty() ? "" : ("        target.object = " + quoted(target) + "\n").c_str());
}

// It comes first, since it could not follow an echo path that the beam keeps changing. Its own noise
// suppression and gain control would disturb the cues that the beam needs. It takes one block a cycle and
// drops the rest, so its block must be longer than the usual quantum of 1024.
std::string echo_canceller(const std::string& source, const Wiring& wiring) {
  return formatted(R"(  { name = %s
    flags = [ nofail ]
    args = {
      monitor.mode = true
      node.latency = 1440/48000
      audio.position = [%s ]
      aec.args = { webrtc.noise_suppression = false, webrtc.gain_control = false }
%s      sink.props = { node.name = clean-microphone.loudspeaker }
      source.props = {
        node.name = %s
        node.description = "Echo canceller of the clean microphone"
      }
    }
  }
)",
                   echo_cancel_module, wiring.positions.c_str(),
                   capture_properties("clean-microphone.raw", source, wiring).c_str(), cancelled_name);
}

std::string controls(const VirtualMicrophone& microphone) {
  std::string lines = formatted("            %s = %d\n", ladspa::profile_control, microphone.profile);
  const Settings& settings = microphone.settings;
  for (const Parameter& parameter : parameters(settings.method)) {
    if (const double value = parameter.field.get(settings);
        ladspa::has_control(parameter) && value != parameter.default_value) {
      lines += formatted("            %s = %.7g\n", parameter.name, value);
    }
  }
  return lines;
}

std::string filter_chain(const VirtualMicrophone& microphone, const Wiring& wiring) {
  const std::string source = microphone.echo_cancel ? cancelled_name : microphone.source;
  const Settings& settings = microphone.settings;
  const bool stereo = settings.stereo_image || looks(settings, backtoback::Look::both);
  const std::string outputs = port(ladspa::output_names[0]) + (stereo ? port(ladspa::output_names[1]) : "");
  return formatted(R"(  { name = libpipewire-module-filter-chain
    flags = [ nofail ]
    args = {
      node.description = "Clean microphone"
      filter.graph = {
        nodes = [ {
          type = ladspa
          name = dualmic
          plugin = %s
          label = %s
          control = {
%s          }
        } ]
        inputs = [%s ]
        outputs = [%s ]
      }
%s      playback.props = {
        node.name = %s
        media.class = Audio/Source
        audio.position = [ %s ]
      }
    }
  }
)",
                   quoted(microphone.plugin).c_str(), method_name(settings.method),
                   controls(microphone).c_str(), wiring.inputs.c_str(), outputs.c_str(),
                   capture_properties("clean-microphone.input", source, wiring).c_str(),
                   clean_microphone_name, stereo ? "FL FR" : "MONO");
}

}  // namespace

std::string pipewire_configuration(const VirtualMicrophone& microphone) {
  const Wiring wiring(microphone.settings.input_channels);
  return "context.modules = [\n" + (microphone.echo_cancel ? echo_canceller(microphone.source, wiring) : "") +
         filter_chain(microphone, wiring) + "]\n";
}

VirtualMicrophone read_pipewire_configuration(const std::string& text) {
  const std::string source = first_value(text, "target.object");
  return {.plugin = first_value(text, "plugin"),
          .source = source == cancelled_name ? "" : source,
          .echo_cancel = text.contains(formatted("\n  { name = %s\n", echo_cancel_module))};
}

}  // namespace dualmic::tool
