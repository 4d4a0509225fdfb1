// The public interface of include/dualmic.h, over Enhancer.
#include <glib.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "engine/blocks.h"
#include "include/dualmic.h"
#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "settings/presets.h"

using dualmic::ChannelPointers;
using dualmic::Enhancer;
using dualmic::Error;
using dualmic::Profile;
using dualmic::Settings;

struct Dualmic {
  Settings settings;
  Profile profile;
  int input_channels;
  int output_channels;
  std::unique_ptr<Enhancer> enhancer;
  std::string fault_text;
  DualmicParameter parameter;
  std::string value_text, choices_text;
};

namespace {

// Not a string, because running out of memory has to be reported too.
thread_local std::array<char, 1024> last_error;

template <class Result, class Action>
Result guarded(Result failure, const Action& action) noexcept {
  try {
    return action();
  } catch (const std::exception& error) {
    g_strlcpy(last_error.data(), error.what(), last_error.size());
    return failure;
  }
}

template <class T>
T* required(T* argument, const char* name) {
  if (argument == nullptr) {
    throw Error(std::string(name) + " is NULL");
  }
  return argument;
}

template <class Sample>
ChannelPointers<Sample> required_planes(Sample* const* planes, int count, const char* name) {
  std::for_each_n(required(planes, name), count, [name](Sample* plane) { required(plane, name); });
  return ChannelPointers<Sample>::planar(planes, count);
}

void restart(Dualmic& self, const Settings& settings, Profile profile) {
  if (self.enhancer->held() > 0) {
    throw Error("the profile and the framing cannot change while audio is held; drain or reset first");
  }
  self.enhancer = std::make_unique<Enhancer>(settings, profile, self.enhancer->framing().rate);
  self.profile = std::move(profile);
}

template <class Change>
bool change_settings(Dualmic* self, const Change& change) {
  return guarded(false, [&] {
    Settings settings = required(self, "the instance")->settings;
    change(settings);
    const Settings tuned = with_tuning(settings, self->profile.tuning);
    const auto needs_restart = [&](const dualmic::Parameter& parameter) {
      return !parameter.live && parameter.field.get(tuned) != parameter.field.get(self->enhancer->settings());
    };
    if (std::ranges::any_of(dualmic::parameters(settings.method), needs_restart)) {
      restart(*self, settings, self->profile);
    } else {
      self->enhancer->update(settings);
    }
    self->settings = settings;
    return true;
  });
}

template <class Action>
ptrdiff_t count_frames(const Dualmic* self, const Action& action) {
  return guarded<ptrdiff_t>(
      -1, [&] { return static_cast<ptrdiff_t>(action(*required(self, "the instance")->enhancer)); });
}

}  // namespace

Dualmic* dualmic_new(const char* method, int rate, int output_channels) {
  return guarded<Dualmic*>(nullptr, [&] {
    if (output_channels != 1 && output_channels != 2) {
      throw Error("output_channels must be 1 or 2, not " + std::to_string(output_channels));
    }
    const Settings settings = Settings::defaults(dualmic::method_named(required(method, "method")));
    return new Dualmic{
        settings, {}, 2, output_channels, std::make_unique<Enhancer>(settings, Profile{}, rate)};
  });
}

void dualmic_free(Dualmic* dualmic) { delete dualmic; }

bool dualmic_set(Dualmic* dualmic, const char* name, const char* value) {
  return change_settings(dualmic, [&](Settings& settings) {
    set_parameter(settings, required(name, "name"), required(value, "value"));
  });
}

bool dualmic_set_number(Dualmic* dualmic, const char* name, double value) {
  return change_settings(dualmic,
                         [&](Settings& settings) { set_parameter(settings, required(name, "name"), value); });
}

bool dualmic_load_preset(Dualmic* dualmic, const char* name) {
  return change_settings(dualmic,
                         [&](Settings& settings) { apply_preset(settings, required(name, "name")); });
}

bool dualmic_load_profile(Dualmic* dualmic, const char* file_or_name) {
  return guarded(false, [&] {
    Dualmic& self = *required(dualmic, "the instance");
    restart(self, self.settings,
            file_or_name != nullptr ? dualmic::load_profile(file_or_name, self.settings.method) : Profile{});
    return true;
  });
}

const DualmicParameter* dualmic_parameter(Dualmic* dualmic, size_t index) {
  return guarded<const DualmicParameter*>(nullptr, [&] {
    Dualmic& self = *required(dualmic, "the instance");
    const auto& table = dualmic::parameters(self.settings.method);
    if (index >= table.size()) {
      throw Error("there are only " + std::to_string(table.size()) + " parameters");
    }
    const dualmic::Parameter& entry = table[index];
    self.value_text = parameter_text(entry, entry.field.get(self.enhancer->settings()));
    self.choices_text.clear();
    for (const dualmic::Choice& choice : choices_of(entry)) {
      self.choices_text.append(self.choices_text.empty() ? "" : "|").append(choice.name);
    }
    self.parameter = {
        entry.name,    entry.help,    entry.unit, self.value_text.c_str(), self.choices_text.c_str(),
        entry.minimum, entry.maximum, entry.live};
    return &self.parameter;
  });
}

bool dualmic_set_input_channels(Dualmic* dualmic, int channels) {
  return guarded(false, [&] {
    required(dualmic, "the instance")->enhancer->set_input_channels(channels);
    dualmic->input_channels = channels;
    return true;
  });
}

ptrdiff_t dualmic_process(Dualmic* dualmic, const float* input, size_t frames, float* output) {
  return count_frames(dualmic, [&](Enhancer& enhancer) {
    enhancer.set_input_channels(dualmic->input_channels);
    return frames == 0 ? 0
                       : enhancer.process(required(input, "input"), frames, required(output, "output"),
                                          dualmic->output_channels);
  });
}

bool dualmic_process_block(Dualmic* dualmic, const float* input, size_t frames, float* output) {
  return guarded(false, [&] {
    const Dualmic& self = *required(dualmic, "the instance");
    process_block(*self.enhancer,
                  ChannelPointers<const float>::interleaved(required(input, "input"), self.input_channels),
                  frames,
                  ChannelPointers<float>::interleaved(required(output, "output"), self.output_channels));
    return true;
  });
}

bool dualmic_process_planar(Dualmic* dualmic, const float* const* inputs, size_t frames,
                            float* const* outputs) {
  return guarded(false, [&] {
    const Dualmic& self = *required(dualmic, "the instance");
    process_block(*self.enhancer, required_planes(inputs, self.input_channels, "an input"), frames,
                  required_planes(outputs, self.output_channels, "an output"));
    return true;
  });
}

ptrdiff_t dualmic_drain(Dualmic* dualmic, float* output) {
  return count_frames(dualmic, [&](Enhancer& enhancer) {
    return enhancer.drain(required(output, "output"), dualmic->output_channels);
  });
}

bool dualmic_reset(Dualmic* dualmic) {
  return guarded(false, [&] {
    required(dualmic, "the instance")->enhancer->reset();
    return true;
  });
}

ptrdiff_t dualmic_latency(const Dualmic* dualmic) {
  return count_frames(dualmic, [](const Enhancer& enhancer) { return enhancer.framing().delay(); });
}

const char* dualmic_fault(Dualmic* dualmic) {
  return guarded<const char*>(nullptr, [&] {
    const dualmic::faults::Fault fault = required(dualmic, "the instance")->enhancer->fault();
    dualmic->fault_text = fault ? fault.text() : "";
    return dualmic->fault_text.c_str();
  });
}

const char* dualmic_error() { return last_error.data(); }
