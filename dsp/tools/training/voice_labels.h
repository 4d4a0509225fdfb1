// Whom each choice of `voices` should keep: the truth that the network is taught.
#pragma once

#include "tools/training/training_scene.h"

namespace dualmic::training {

inline constexpr std::size_t label_step = 256;  // samples

// A voice as one example holds it.
struct MixedVoice {
  const Voice* voice;
  double db;
  std::vector<Span> turns;  // in the example's time
};

// From 0 to 1, at each label_step.
struct VoiceLabel {
  Mono chosen;  // what the first half should choose
  Mono kept;    // what the output should hold, which is more while an aim matches nobody
};

VoiceLabel label_voice(const MixedVoice& voice, std::span<const MixedVoice> all, mvdr::Voices mode,
                       const SimulatedDevice& device, std::size_t steps);

}  // namespace dualmic::training
