// Runs the elements' Enhancer over whole signals. Output is as long as the input, and aligned with it.
#pragma once

#include "engine/enhancer.h"
#include "tools/analysis/metrics.h"
#include "tools/analysis/scene_reader.h"

namespace dualmic::offline {

// One run through an existing Enhancer, which keeps what it learns. Returns 1 or 2 interleaved channels.
std::vector<float> enhance(Enhancer& enhancer, const Stereo& input, int channels = 1);

Mono enhance(const Stereo& input, const Settings& settings, const Profile& profile = {});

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
