#pragma once

#include "tools/simulation/scene.h"

namespace dualmic::training {

using offline::Mono;
using offline::Random;
using offline::Stereo;

inline constexpr int rate = 16000;

constexpr std::size_t samples_in(double seconds) { return static_cast<std::size_t>(seconds * rate); }

// The dry sounds that scenes are made of.
struct Sources {
  // One speaker, with pauses here and there, at unit power.
  Mono speech(std::size_t frames, Random& random) const;
  // A recording, or now and then a synthetic hiss, hum, tone or clatter.
  Mono noise(std::size_t frames, Random& random) const;

  std::vector<Mono> speakers, noises;
};

// Gusts of rumble.
Mono wind(std::size_t frames, Random& random);

// Applies one random tilt and a few random resonances, of up to `db`, to both channels.
void colour(Stereo& sound, double db, Random& random);

}  // namespace dualmic::training
