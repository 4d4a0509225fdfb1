#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>

#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

// Which two channels of a recording are the microphones.
class ChannelChoice {
public:
  ChannelChoice() = default;
  explicit ChannelChoice(std::array<int, 2> pair) : chosen_(pair) {}

  // Adds --channels.
  void add_option(CommandLine& line);

  bool chosen() const { return chosen_.has_value(); }
  // " input-channels=A,B", or nothing for the first two.
  std::string as_property() const;
  // How many channels a live source must give.
  int channels_needed() const { return chosen_ ? std::ranges::max(*chosen_) + 1 : 2; }
  // The first two, unless others were chosen. Throws Error, naming `subject`, for mono or for a choice of
  // channels that are not there.
  std::array<int, 2> among(int channels, const std::string& subject) const;

private:
  std::optional<std::array<int, 2>> chosen_;
};

// Appends some channels of an interleaved block to `picked`, for no more than `most_frames`.
void pick_channels(std::span<const float> block, int channels, std::span<const int> wanted,
                   std::size_t most_frames, std::vector<float>& picked);

}  // namespace dualmic::tool
