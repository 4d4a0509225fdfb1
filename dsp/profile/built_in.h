#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "profile/profile.h"

namespace dualmic {

inline constexpr std::array built_in_profiles{"close-talk", "far-talk", "laptop"};

std::optional<Profile> built_in_profile(std::string_view name);

}  // namespace dualmic
