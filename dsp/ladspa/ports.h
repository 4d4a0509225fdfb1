// What the LADSPA plugin and the command that sets it up must agree on.
#pragma once

#include <glib.h>

#include <array>
#include <filesystem>

#include "profile/built_in.h"
#include "settings/parameters.h"

namespace dualmic::ladspa {

inline constexpr std::array input_names{"input-0", "input-1"};
// As many as the inputs, which some hosts need. Only stereo-image and look=both make them differ.
inline constexpr std::array output_names{"output-0", "output-1"};

// The host chooses which channels to connect.
inline bool has_control(const Parameter& parameter) {
  return parameter.field.type != ParameterType::channel_pair;
}

// A control is a number, so this one counts: 0 for no profile, the built-in ones from 1, then the user's own.
inline constexpr const char* profile_control = "profile";
inline constexpr int own_profile = 4;
static_assert(own_profile == built_in_profiles.size() + 1, "saved configurations hold these numbers");

inline std::filesystem::path own_profile_path() {
  return std::filesystem::path(g_get_user_config_dir()) / "dualmic" / "microphone.profile";
}

}  // namespace dualmic::ladspa
