#pragma once

#include "faults/expectation.h"

namespace dualmic::faults {

// How much louder the primary is than the geometry explains, in sound from the talker's place. A processor
// that is told where the talker is takes a few dB of this for a sound from elsewhere.
class GainMismatch {
public:
  void measure(const Comparison& comparison, const Expectation& expectation);

  // What to add to the secondary. Zero for a mismatch that is small, or too large to make up.
  float correction_db() const { return correcting_ ? bass_.value() - accustomed_db_ : 0; }
  // Whether the correction also fits the treble, which it does not for a covered microphone.
  bool corrects_all() const;

private:
  // A mean that lengthens as values come, and starts again after a jump.
  class Level {
  public:
    void add(float db);
    float value() const { return value_; }
    bool settled() const { return count_ >= 4; }

  private:
    float value_ = 0;
    float count_ = 0;
    float drift_ = 0;
  };

  Level bass_, treble_;
  float accustomed_db_ = 0;  // what the processor has learned by itself
  float accustomed_count_ = 0;
  bool correcting_ = false;
  bool enough_ = false;  // between them, the correction and the processor see to the bass
};

}  // namespace dualmic::faults
