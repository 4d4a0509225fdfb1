// A scene that is rendered a piece at a time, so that its length takes no memory.
#pragma once

#include <functional>
#include <optional>

#include "tools/simulation/scene.h"

namespace dualmic::offline {

// Gives any stretch of a sound at the microphones. Those made here refer to their recordings.
using Sound = std::function<Stereo(std::size_t first, std::size_t frames)>;

// `signal` starts at the frame `start`.
Sound played_once(std::span<const float> signal, std::size_t start, Stereo response);
// From a random point of the recording, and already sounding at the first frame.
Sound played_in_a_loop(std::span<const float> recording, Stereo response, Random& random);
Sound looped(const Stereo& recording, Random& random);
Sound sum_of(std::vector<Sound> sounds);
// As sensor_noise().
Sound hiss(int rate, Random& random);

// The direct sound, and the 50 ms after it.
Stereo early_part_of(Stereo response);

struct LongScene {
  struct Noise {
    Sound sound;
    double snr_db;  // at the primary microphone
  };
  struct Piece {
    Scene parts;
    Stereo early;
  };

  // Measures the sounds, and then shows `visit` the pieces at their levels, turned down if their sum might
  // clip. Without a `speech_power`, the speech stays as it is. `progress` is given a share from 0 to 1.
  void render(std::optional<double> speech_power, const std::function<void(const Piece&)>& visit,
              const std::function<void(double)>& progress) const;

  std::size_t frames;
  Sound speech, early;
  std::vector<Noise> noises;
};

}  // namespace dualmic::offline
