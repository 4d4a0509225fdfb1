// Runs the elements' Enhancer over whole signals. Output is as long as the input, and aligned with it.
#pragma once

#include "engine/enhancer.h"
#include "tools/analysis/metrics.h"

namespace dualmic::offline {

// One run through an existing Enhancer, which keeps what it learns. Returns 1 or 2 interleaved channels.
std::vector<float> enhance(Enhancer& enhancer, const Stereo& input, int channels = 1);

Mono enhance(const Stereo& input, const Settings& settings, const Profile& profile = {});

struct EnhancedScene {
  Mono mixture;
  Components components;  // each through the very filters that the mixture led to
};

// The noise is what `mixture` holds beside `speech`. Both must have the same rate and length.
EnhancedScene enhance_scene(const Stereo& mixture, const Stereo& speech, const Settings& settings,
                            const Profile& profile = {});

// The speech and the rest at the microphone whose sound of the talker the Enhancer sets out to keep. Like it,
// this removes any DC offset, which would otherwise count as speech that was lost.
Components unfiltered_components(const Stereo& mixture, const Stereo& speech, const Settings& settings);

}  // namespace dualmic::offline
