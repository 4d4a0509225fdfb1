// The eKF paper's database method (section III): speech through a response, plus noise at a set SNR.
#pragma once

#include "tools/simulation/acoustics.h"

namespace dualmic::offline {

struct Scene {
  Stereo mixture() const;
  // Adds to `noise`, this many dB below the speech at the primary microphone. Silence adds nothing.
  void add_noise(const Stereo& source, double snr_db);

  Stereo speech;
  Stereo noise;
};

// A scene with no noise yet.
Scene quiet_scene(Stereo speech);

// `frames` samples of a recording, looped if need be: from a given point, or a random one.
Mono excerpt_from(std::span<const float> recording, std::size_t start, std::size_t frames);
Mono excerpt(std::span<const float> recording, std::size_t frames, Random& random);

// A signal through a response, less as many frames at the start as the response has.
Stereo after_build_up(std::span<const float> signal, const Stereo& response);
// A recording through a response, already sounding at the first frame.
Stereo point_noise(std::span<const float> recording, const Stereo& response, std::size_t frames,
                   Random& random);
// White, and independent in each microphone.
Stereo sensor_noise(int rate, std::size_t frames, Random& random);

}  // namespace dualmic::offline
