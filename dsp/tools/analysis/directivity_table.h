// Directivity as a CSV table; docs/offline-tools.md describes it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace dualmic::offline {

inline constexpr std::size_t max_table_megabytes = 16;
inline constexpr std::size_t max_table_rows = 100'000;

// A table with no phases gets those of capsules `spacing` metres apart. Throws Error, starting with `name`.
Directivity parse_directivity_table(std::string_view text, const std::string& name, double spacing = 0.0096);

std::string directivity_table_text(const Directivity& directivity);

}  // namespace dualmic::offline
