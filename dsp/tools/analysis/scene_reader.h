#pragma once

#include <functional>

#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Part of a scene whose clean speech is known. All have one rate and one length.
struct SceneAudio {
  Stereo mixture;
  Stereo speech;     // the noise is the rest of the mixture
  Stereo reference;  // what an output should be like; empty if that is the speech
};

// Gives the next frames of a scene, and fewer only at its end. So a long scene takes little memory.
using SceneReader = std::function<SceneAudio(std::size_t frames)>;

}  // namespace dualmic::offline
