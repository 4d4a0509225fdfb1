#pragma once

#include "faults/expectation.h"

namespace dualmic::faults {

// Excesses of level, and magnitude-squared coherences.
inline constexpr float imbalanced_db = 7;
inline constexpr float balanced_db = 4.5F;
inline constexpr float incoherent = 0.3F;
inline constexpr float coherent = 0.5F;

// One channel in one block, beside the other. Speech moves a channel's level from block to block; hiss, hum
// and an idle converter do not.
struct Symptoms {
  static Symptoms of(int channel, const Comparison& comparison, const Expectation& expectation);

  // How much louder it is than the other, in the band where that is second greatest: a standing wave or a
  // resonance can lift one band, but seldom two.
  float excess_db = 0;
  float unexplained_db = 0;  // the same, less what the geometry explains
  float movement_db = 0;     // above the bass

  // Of the bands where it is clearly the louder:
  int shared_bands = 0;   // the other has the same sound
  int private_bands = 0;  // the other lacks it, and it moves
  int noisy_bands = 0;    // the other lacks it, and it is steady
  int masked_bands = 0;   // as the last, while the other moves
  int top_noisy_band = 0;

  bool rumbling = false;  // it has bass that the other lacks, which no sound in the air could give it
  bool leapt = false;     // its level rose at once in most bands, and the other's did not
  bool fell = false;      // its level dropped at once, and the other's did not
};

}  // namespace dualmic::faults
