#pragma once

#include <cstdint>

#include "tools/simulation/scene.h"

namespace dualmic::training {

using offline::Mono;
using offline::Random;
using offline::Stereo;

inline constexpr int rate = 16000;

constexpr std::size_t samples_in(double seconds) { return static_cast<std::size_t>(seconds * rate); }

// Recordings, each drawn in proportion to its weight. The samples belong to the caller.
class Clips {
public:
  void add(std::span<const std::int16_t> samples, double weight);
  std::span<const std::int16_t> draw(Random& random) const;

private:
  std::vector<std::span<const std::int16_t>> clips_;
  std::vector<double> weight_so_far_;
};

// The dry sounds that scenes are made of, all at unit power.
struct Sources {
  // A stretch of one of the speakers or performers, which as often as not starts in a pause.
  static Mono utterance(std::span<const std::int16_t> speaker, std::size_t frames, Random& random);
  // A recording, or now and then a synthetic hiss, hum, tone or clatter.
  Mono noise(std::size_t frames, Random& random) const;
  // Measured between two microphones about 17 cm apart.
  Stereo measured_response(Random& random) const;

  Clips speakers;
  Clips performers;  // who sing, laugh and whisper
  Clips noises, responses;
};

// Gusts of rumble.
Mono wind(std::size_t frames, Random& random);

// Applies one random tilt and a few random resonances, of up to `db`, to both channels.
void colour(Stereo& sound, double db, Random& random);

}  // namespace dualmic::training
