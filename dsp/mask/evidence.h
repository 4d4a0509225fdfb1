#pragma once

#include "beam/beam.h"

namespace dualmic {

// What the beam's RTF stands for.
enum class Guidance {
  given,    // the user's choice: other voices are noise
  learned,  // the best guess so far at where the talker is
  none,     // there is one microphone
};

// What a processor tells the post-filter about one frame.
struct Evidence {
  const Spectrum& reference;  // Y1
  const Beam& beam;
  Guidance guidance;
  // The back-to-back paper's eq. 12, or null. The post-filter applies it: the processor must not as well.
  const Bins* spatial_probability = nullptr;
  // Whether to keep every voice once it is clear that the RTF matches none.
  bool may_fall_back = false;
};

// output = gain * (Y1 - beam_share * canceller * B)
struct Gains {
  explicit Gains(int bins) : gain(bins, 1), beam_share(bins, 1), talker(bins), voice(bins) {}

  Bins gain;  // before the floor that max-attenuation sets
  Bins beam_share;
  Bins talker;  // from 0 to 1: how far the wanted talker dominates the bin
  Bins voice;   // the same for speech from anywhere
};

}  // namespace dualmic
