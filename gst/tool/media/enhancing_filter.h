#pragma once

#include <array>

#include "settings/settings.h"
#include "tool/media/audio_stream.h"

namespace dualmic::tool {

struct Enhancement {
  Settings settings;
  std::string profile;
  int output_channels = 1;
};

// The element, fed with two of `channels` channels. Its output has no gaps, so a count of samples tells the
// time. The plugin is built into the command, so nothing depends on where either is installed.
AudioStream::Filter enhancing_filter(const Enhancement& enhancement, int channels, std::array<int, 2> pair);

}  // namespace dualmic::tool
