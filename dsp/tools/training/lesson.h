#pragma once

#include "tools/training/rig.h"

namespace dualmic::training {

// A random scene, and what should be kept of it. The talker has about unit power.
struct Lesson {
  Stereo mixture;
  // At the primary microphone. Channel 0: what the output should be. Channel 1: every nearby voice.
  Stereo targets;
};

Lesson make_lesson(const Rig& rig, const Sources& sources, std::size_t frames, Random& random);

}  // namespace dualmic::training
