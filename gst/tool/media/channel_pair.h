#pragma once

#include <array>
#include <optional>
#include <string>

#include "tool/cli/command_line.h"

namespace dualmic::tool {

// Which two channels of a recording are the microphones.
class ChannelPair {
public:
  // Adds --channels.
  void add_option(CommandLine& line);

  bool chosen() const { return chosen_.has_value(); }
  // Throws Error, naming `subject`, for mono, for more than two channels with no choice, or for a choice of
  // channels that are not there.
  std::array<int, 2> among(int channels, const std::string& subject) const;

private:
  std::optional<std::array<int, 2>> chosen_;
  bool offered_ = false;
};

}  // namespace dualmic::tool
