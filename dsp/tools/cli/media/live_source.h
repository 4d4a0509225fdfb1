#pragma once

#include <memory>

#include "tools/cli/media/audio_stream.h"

namespace dualmic::tool {

// Records from elements in gst-launch's syntax: "pulsesrc", or "alsasrc device=hw:1". A source that can give
// any number of channels is asked for at least `channels`.
std::unique_ptr<AudioStream> open_live_source(const std::string& description, int channels);

}  // namespace dualmic::tool
