// Profiles as text; docs/profiles.md describes the format. All of these throw Error for a profile that is
// damaged or out of range, and none depends on the locale.
#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"
#include "settings/settings.h"

namespace dualmic {

// A built-in profile's name wins over a file of that name, which "./name" reaches.
Profile load_profile(const std::string& file_or_built_in_name);
// The same, for one element: it also refuses tuning that is out of that element's ranges.
Profile load_profile(const std::string& file_or_built_in_name, Method method);

// `name` starts each error message.
Profile parse_profile(std::string_view text, const std::string& name);

// parse_profile() gives every number back exactly.
std::string profile_text(const Profile& profile);

}  // namespace dualmic
