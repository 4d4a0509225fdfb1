#include "tools/cli/media/channel_choice.h"

#include <algorithm>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {

void ChannelChoice::add_option(CommandLine& line) {
  line.add_handler({"channels", "A,B", "The two microphones among more channels, counted from 0", 'c'},
                   [this](const std::string& text) {
                     constexpr Range range{0, 63};
                     const auto parts = split(text, ",");
                     if (parts.size() == 2) {
                       chosen_ = {parse_integer(parts[0], range), parse_integer(parts[1], range)};
                     }
                     if (parts.size() != 2 || (*chosen_)[0] == (*chosen_)[1]) {
                       throw Error("it takes two different channels, such as 0,3");
                     }
                   });
}

std::string ChannelChoice::as_property() const {
  const auto [first, second] = chosen_.value_or(std::array{0, 1});
  return first == second || (first == 0 && second == 1) ? ""
                                                        : formatted(" input-channels=%d,%d", first, second);
}

std::array<int, 2> ChannelChoice::among(int channels, const std::string& subject) const {
  if (channels < 2) {
    throw Error(subject + ": it is mono, and two microphones are needed");
  }
  const auto pair = chosen_.value_or(std::array{0, 1});
  if (std::ranges::max(pair) >= channels) {
    throw Error(formatted("%s: it has no channel %d, only 0 to %d", subject.c_str(), std::ranges::max(pair),
                          channels - 1));
  }
  return pair;
}

void pick_channels(std::span<const float> block, int channels, std::span<const int> wanted,
                   std::size_t most_frames, std::vector<float>& picked) {
  const std::size_t frames = std::min(block.size() / channels, most_frames);
  const std::size_t start = picked.size();
  picked.resize(start + frames * wanted.size());
  for (std::size_t which = 0; which < wanted.size(); ++which) {
    for (std::size_t frame = 0; frame < frames; ++frame) {
      picked[start + frame * wanted.size() + which] = block[frame * channels + wanted[which]];
    }
  }
}

}  // namespace dualmic::tool
