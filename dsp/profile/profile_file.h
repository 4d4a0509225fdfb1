// Profiles as text; docs/profiles.md describes the format. All of these throw Error for a profile that is
// damaged or out of range, and none depends on the locale.
#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace dualmic {

// A built-in profile's name wins over a file of that name, which "./name" reaches.
Profile load_profile(const std::string& file_or_built_in_name);

// `name` starts each error message.
Profile parse_profile(std::string_view text, const std::string& name);

// parse_profile() gives every number back exactly.
std::string profile_text(const Profile& profile);

}  // namespace dualmic
