#pragma once

#include "health/expectation.h"

namespace dualmic::health {

// One channel in one block, beside the other.
struct Symptoms {
  static Symptoms of(int channel, const Comparison& comparison, const Expectation& expectation);

  // How much louder it is than the other, in the band where that is second greatest: a standing wave or a
  // resonance can lift one band, but seldom two.
  float excess_db = 0;
  // The same, less what the geometry explains.
  float unexplained_db = 0;
  // In the bands with a clear excess: how coherent the channels are, and how far each one's level moved.
  float excess_coherence = 1;
  float excess_movement_db = 0;
  float other_movement_db = 0;
  // How far its level moved above the bass. Speech moves it; hiss, hum and an idle converter do not.
  float movement_db = 0;
  // It has bass that the other lacks, which no sound in the air could give it.
  bool rumbling = false;
};

}  // namespace dualmic::health
