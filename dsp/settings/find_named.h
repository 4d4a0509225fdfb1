#pragma once

#include <string>
#include <string_view>

#include "core/error.h"

namespace dualmic {

// The entry with this `name`. Otherwise throws an Error that lists the names there are.
template <class Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view kind) {
  for (const auto& entry : table) {
    if (name == entry.name) {
      return entry;
    }
  }
  std::string message = "unknown " + std::string(kind) + " '" + std::string(name) + "'; choose from";
  const char* separator = " ";
  for (const auto& entry : table) {
    message.append(separator).append(entry.name);
    separator = ", ";
  }
  throw Error(message);
}

}  // namespace dualmic
