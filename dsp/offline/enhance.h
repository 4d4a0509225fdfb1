// Runs the elements' Enhancer over whole signals. Output is as long as the input, and aligned with it.
#pragma once

#include "enhancer.h"
#include "offline/metrics.h"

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

// The speech and the rest at one microphone.
Components components_at(const Stereo& mixture, const Stereo& speech, int channel);

}  // namespace dualmic::offline
