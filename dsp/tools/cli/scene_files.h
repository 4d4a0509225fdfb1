// A scene on disk: NAME.mix.wav and NAME.speech.wav, as `simulate` writes them.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/audio.h"
#include "tools/cli/frame/output_file.h"

namespace dualmic::tool {

struct SceneAudio {
  offline::Stereo mixture, speech;
};

struct SceneFiles {
  // A `rate` other than 0 resamples. Throws Error unless the parts have one length.
  SceneAudio read(int rate = 0) const;

  std::string name, mixture, speech;
};

// Each word is a scene's NAME or any of its files, so that NAME.* serves; a scene counts once. Their files
// are protected from being overwritten.
std::vector<SceneFiles> scenes_named(const std::vector<std::string>& words, Overwriting& overwriting);

}  // namespace dualmic::tool
