#pragma once

#include "core/framing.h"
#include "tools/training/training_scene.h"

namespace dualmic::training {

// The gradient goes back this many frames; the network's state carries on through the whole example.
inline constexpr int chunk_frames = 128;

// One mix of a scene, how the element is set for it, and what should be kept of it. The user's voice has
// about unit power in each bin.
struct TrainingExample {
  TrainingExample(const TrainingScene& scene, Random& random);

  Settings settings = Settings::defaults(Method::mvdr);
  Profile profile;
  Framing framing{};
  Span one_microphone{};  // when the second one is not used
  int chunks = 0;         // after the hops that fill the first frame
  Stereo mixture;
  // At the primary microphone, without late reverberation.
  Stereo masks;   // channel 0: every voice; channel 1: the chosen ones
  Stereo output;  // channel 0: what the output should be
};

}  // namespace dualmic::training
