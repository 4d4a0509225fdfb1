// Runs the elements' Enhancer over a scene whose clean parts are known, and shows what it does to each.
#pragma once

#include "engine/enhancer.h"
#include "tools/analysis/metrics.h"
#include "tools/analysis/scene_reader.h"

namespace dualmic::offline {

// All have one length.
struct EnhancedScene {
  // At the microphone whose sound of the talker the Enhancer sets out to keep. Like it, this removes any DC
  // offset, which would otherwise count as speech that was lost.
  Components before;
  Mono reference;
  Components after;  // each through the very filters that the mixture led to
  Mono mixture;
};

// Shows `visit` the result a piece at a time.
void enhance_scene(const SceneReader& read, int rate, const Settings& settings, const Profile& profile,
                   const std::function<void(const EnhancedScene&)>& visit);

}  // namespace dualmic::offline
