#pragma once

#include <bitset>
#include <optional>
#include <string>

#include "engine/enhancer.h"

namespace dualmic {

// What the user should be told about a stream. Each kind of trouble is told once.
class Warnings {
public:
  // `picked` names the two channels, where the caller has picked them out before the Enhancer.
  explicit Warnings(std::optional<std::array<int, 2>> picked = std::nullopt) : picked_(picked) {}

  // One line that has not been told yet, if there is any. Only then does it allocate.
  std::optional<std::string> next(const Enhancer& enhancer);

private:
  std::optional<std::array<int, 2>> picked_;
  bool of_settings_ = false;
  bool of_samples_ = false;
  std::bitset<faults::fault_kinds> of_faults_;
};

}  // namespace dualmic
