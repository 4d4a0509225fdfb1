#pragma once

#include <string>

namespace dualmic::faults {

// In order of precedence: an earlier fault can look like a later one.
enum class FaultKind {
  none,
  dead,
  duplicated,
  crackling,
  clipping,
  wind,
  hissing,
  weak,
  inverted,
  late,
  offset
};
inline constexpr int fault_kinds = static_cast<int>(FaultKind::offset) + 1;

inline constexpr int both_channels = -1;

struct Fault {
  explicit operator bool() const { return kind != FaultKind::none; }
  bool operator==(const Fault&) const = default;

  // One word, such as "dead".
  const char* name() const;
  // One line for the user: the likely cause and the remedy.
  std::string text() const;

  FaultKind kind = FaultKind::none;
  int channel = both_channels;  // 0 or 1 where one is to blame
};

}  // namespace dualmic::faults
