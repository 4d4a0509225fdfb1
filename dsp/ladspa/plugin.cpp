// The engine as LADSPA plugins, for PipeWire's filter-chain, FFmpeg and other hosts.
#include <ladspa.h>

#include <cmath>
#include <optional>

#include "engine/blocks.h"
#include "ladspa/ports.h"
#include "profile/profile_file.h"

namespace dualmic::ladspa {
namespace {

// LADSPA can name only a few points of a range as the default. If none is the parameter's own, the top of the
// range moves until one is. Where it moves down, it is no bound, or hosts would refuse values that are valid.
LADSPA_PortRangeHint range_hint(const Parameter& parameter, double top) {
  const double bottom = parameter.minimum;
  const double value = parameter.default_value;
  int hints = LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE;
  if (parameter.field.type == ParameterType::boolean) {
    return {LADSPA_HINT_TOGGLED | (value == 0 ? LADSPA_HINT_DEFAULT_0 : LADSPA_HINT_DEFAULT_1), 0, 1};
  }
  hints |= parameter.field.type == ParameterType::real ? 0 : LADSPA_HINT_INTEGER;
  if (value == bottom || value == top) {
    hints |= value == bottom ? LADSPA_HINT_DEFAULT_MINIMUM : LADSPA_HINT_DEFAULT_MAXIMUM;
  } else if (value == 1) {
    hints |= LADSPA_HINT_DEFAULT_1;
  } else {
    const bool in_upper_half = 2 * (value - bottom) >= top - bottom;
    hints |= in_upper_half ? LADSPA_HINT_DEFAULT_MIDDLE : LADSPA_HINT_DEFAULT_LOW;
    const double moved = bottom + (in_upper_half ? 2 : 4) * (value - bottom);
    hints &= moved < top ? ~LADSPA_HINT_BOUNDED_ABOVE : ~0;
    top = moved;
  }
  return {hints, static_cast<float>(bottom), static_cast<float>(top)};
}

// One plugin of the library. Its ports are the inputs, the outputs, the latency, the profile and the
// parameters.
struct Variant {
  Variant(unsigned long id, const char* label, const char* title, Method method, int inputs);
  Variant(const Variant&) = delete;
  Variant& operator=(const Variant&) = delete;
  ~Variant() = default;

  int output_port() const { return inputs; }
  int latency_port() const { return 2 * inputs; }
  int profile_port() const { return 2 * inputs + 1; }
  int first_parameter_port() const { return 2 * inputs + 2; }

  Method method;
  int inputs;
  std::vector<const Parameter*> controls;
  std::vector<const char*> names;
  std::vector<LADSPA_PortDescriptor> kinds;
  std::vector<LADSPA_PortRangeHint> hints;
  LADSPA_Descriptor descriptor;
};

class Instance {
public:
  Instance(const Variant& variant, int rate)
      : variant_(variant),
        settings_(Settings::defaults(variant.method)),
        enhancer_(settings_, {}, rate),
        ports_(variant.names.size()) {}

  void connect(unsigned long port, LADSPA_Data* data) { ports_[port] = data; }

  // The profile and the framing need memory or a file, so they are read here and never in run().
  void activate() {
    read_controls();
    enhancer_ = Enhancer(settings_, chosen_profile(), enhancer_.framing().rate);
    report_latency();
  }

  void run(std::size_t frames) {
    if (read_controls()) {
      enhancer_.update(settings_);
    }
    report_latency();
    process_block(enhancer_, ChannelPointers<const float>::planar(ports_.data(), variant_.inputs), frames,
                  ChannelPointers<float>::planar(&ports_[variant_.output_port()], variant_.inputs));
  }

private:
  // Nothing if the host has not connected the port yet, or gives no number.
  std::optional<double> control(std::size_t port) const {
    const LADSPA_Data* value = ports_[port];
    return value == nullptr || std::isnan(*value) ? std::nullopt : std::optional<double>(*value);
  }

  // Returns whether any has changed.
  bool read_controls() {
    bool changed = false;
    std::size_t port = variant_.first_parameter_port();
    for (const Parameter* parameter : variant_.controls) {
      const double before = parameter->field.get(settings_);
      double value = std::clamp(control(port++).value_or(before), parameter->minimum, highest(*parameter));
      value = parameter->field.type == ParameterType::real ? value : std::round(value);
      parameter->field.set(settings_, value);
      changed |= value != before;
    }
    return changed;
  }

  // A host has no way to show an error, and a microphone that works is better than none.
  Profile chosen_profile() const {
    const long number =
        std::lround(std::clamp<double>(control(variant_.profile_port()).value_or(0), 0, own_profile));
    try {
      Profile profile = number == 0 ? Profile{}
                                    : load_profile(number == own_profile ? own_profile_path().string()
                                                                         : built_in_profiles.at(number - 1));
      profile.tuning.clear();  // every control has a value
      return profile;
    } catch (const std::exception& error) {
      g_printerr("dualmic: going on without a profile: %s\n", error.what());
      return {};
    }
  }

  void report_latency() {
    if (LADSPA_Data* latency = ports_[variant_.latency_port()]) {
      *latency = static_cast<float>(enhancer_.framing().delay());
    }
  }

  const Variant& variant_;
  Settings settings_;
  Enhancer enhancer_;
  std::vector<LADSPA_Data*> ports_;
};

// No exception may reach the host.
template <class Action>
void guarded(const Action& action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    g_printerr("dualmic: %s\n", error.what());
  }
}

LADSPA_Handle instantiate(const LADSPA_Descriptor* descriptor, unsigned long rate) {
  Instance* instance = nullptr;
  guarded([&] {
    instance =
        new Instance(*static_cast<const Variant*>(descriptor->ImplementationData), static_cast<int>(rate));
  });
  return instance;
}

Instance& instance_of(LADSPA_Handle handle) { return *static_cast<Instance*>(handle); }

Variant::Variant(unsigned long id, const char* label, const char* title, Method method, int inputs)
    : method(method), inputs(inputs) {
  const auto add = [this](const char* name, LADSPA_PortDescriptor kind, LADSPA_PortRangeHint hint = {}) {
    names.push_back(name);
    kinds.push_back(kind);
    hints.push_back(hint);
  };
  const auto add_control = [&](const Parameter& parameter) {
    add(parameter.name, LADSPA_PORT_INPUT | LADSPA_PORT_CONTROL, range_hint(parameter, highest(parameter)));
  };
  for (int channel = 0; channel < inputs; ++channel) {
    add(input_names.at(channel), LADSPA_PORT_INPUT | LADSPA_PORT_AUDIO);
  }
  for (int channel = 0; channel < inputs; ++channel) {
    add(output_names.at(channel), LADSPA_PORT_OUTPUT | LADSPA_PORT_AUDIO);
  }
  add("latency", LADSPA_PORT_OUTPUT | LADSPA_PORT_CONTROL);
  add_control({.name = profile_control, .field = {ParameterType::integer}, .maximum = own_profile});
  for (const Parameter& parameter : parameters(method)) {
    if (has_control(parameter)) {
      controls.push_back(&parameter);
      add_control(parameter);
    }
  }
  descriptor = {
      .UniqueID = id,
      .Label = label,
      .Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
      .Name = title,
      .Maker = "dualmic",
      .Copyright = DUALMIC_LICENSE,
      .PortCount = names.size(),
      .PortDescriptors = kinds.data(),
      .PortNames = names.data(),
      .PortRangeHints = hints.data(),
      .ImplementationData = this,
      .instantiate = instantiate,
      .connect_port = [](LADSPA_Handle handle, unsigned long port,
                         LADSPA_Data* data) { instance_of(handle).connect(port, data); },
      .activate = [](LADSPA_Handle handle) { guarded([handle] { instance_of(handle).activate(); }); },
      .run = [](LADSPA_Handle handle, unsigned long frames) { instance_of(handle).run(frames); },
      .cleanup = [](LADSPA_Handle handle) { delete &instance_of(handle); },
  };
}

}  // namespace
}  // namespace dualmic::ladspa

extern "C" [[gnu::visibility("default")]] const LADSPA_Descriptor* ladspa_descriptor(unsigned long Index) {
  using dualmic::Method;
  using dualmic::ladspa::Variant;
  constexpr unsigned long first_id = 0x646D00;  // "dm"
  static const std::array<Variant, 3> variants{{
      {first_id, method_name(Method::mvdr), "Clean speech from two microphones", Method::mvdr, 2},
      {first_id + 1, "dualmic-mono", "Clean speech from one microphone", Method::mvdr, 1},
      {first_id + 2, method_name(Method::back_to_back), "Clean speech from back-to-back microphones",
       Method::back_to_back, 2},
  }};
  return Index < variants.size() ? &variants.at(Index).descriptor : nullptr;
}
