#pragma once

#include "settings/settings.h"
#include "tools/cli/media/audio_stream.h"
#include "tools/cli/media/channel_pair.h"

namespace dualmic::tool {

struct Enhancement {
  Settings settings;
  std::string profile;
  ChannelPair pair;
  int output_channels = 1;
};

// The element. Its output has no gaps, so a count of samples tells the time. The plugin is built into the
// command, so nothing depends on where either is installed.
AudioStream::Filter enhancing_filter(const Enhancement& enhancement);

}  // namespace dualmic::tool
