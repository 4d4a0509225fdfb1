#pragma once

#include <functional>

#include "stft/analyser.h"
#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Shows `visit` the frames of a recording, as the elements would see them. Frames of zeros are left out.
void for_each_frame(const Stereo& recording, const Framing& framing,
                    const std::function<void(const Frame&)>& visit);

}  // namespace dualmic::offline
