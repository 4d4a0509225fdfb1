#pragma once

#include <functional>

#include "stft/analyser.h"
#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Shows `visit` the frames of a recording, as the elements would see them. Frames of zeros are left out.
void for_each_frame(const Stereo& recording, const Framing& framing,
                    const std::function<void(const Frame&)>& visit);
// The same, with the number of each frame's newest hop.
void for_each_numbered_frame(const Stereo& recording, const Framing& framing,
                             const std::function<void(const Frame&, std::size_t)>& visit);

}  // namespace dualmic::offline
