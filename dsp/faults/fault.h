#pragma once

#include <string>

namespace dualmic::faults {

// In order of precedence: an earlier fault can look like a later one.
enum class FaultKind { none, dead, duplicated, hissing, weak, clipping, inverted, late, offset };
inline constexpr int fault_kinds = static_cast<int>(FaultKind::offset) + 1;

inline constexpr int both_channels = -1;

struct Fault {
  explicit operator bool() const { return kind != FaultKind::none; }
  bool operator==(const Fault&) const = default;

  // One word, such as "dead".
  const char* name() const;
  // One line for the user: what is wrong, what is done about it, and the likely cause.
  std::string text() const;

  FaultKind kind = FaultKind::none;
  int channel = both_channels;  // as the input numbers it, where one is to blame
  bool repaired = false;
};

}  // namespace dualmic::faults
