// A scene on disk: NAME.mix.wav, NAME.speech.wav and perhaps NAME.early.wav, as `simulate` writes them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/analysis/scene_reader.h"
#include "tools/cli/frame/output_file.h"

namespace dualmic::tool {

struct OpenScene {
  offline::SceneReader read;  // throws Error unless the parts have one length
  int rate;
  std::size_t expected_frames;
};

struct SceneFiles {
  // A `rate` other than 0 resamples. With `early_reference`, that file is read too.
  OpenScene open(std::array<int, 2> channels, int rate, bool early_reference = false) const;

  std::string name, mixture, speech, early;
};

// Each word is a scene's NAME or any of its files, so that NAME.* serves; a scene counts once. Their files
// are protected from being overwritten.
std::vector<SceneFiles> scenes_named(const std::vector<std::string>& words, Overwriting& overwriting);

}  // namespace dualmic::tool
