#pragma once

#include "faults/expectation.h"
#include "faults/suspicion.h"

namespace dualmic::faults {

// What the phase between the channels says.
class Timing {
public:
  // Once a block.
  void weigh(const Comparison& comparison, const Expectation& expectation);

  const Suspicion& inverted() const { return inverted_; }
  const Suspicion& late(int channel) const { return late_[channel]; }
  // The primary is both louder and earlier, as with a phone at the ear. That is healthy.
  bool close_talker() const { return static_cast<bool>(close_talker_); }
  // The same of the secondary.
  const Suspicion& swapped() const { return swapped_; }
  // Of the latest block: it clearly came from a place where the talker may be, or clearly from another.
  bool from_talker() const { return from_talker_; }
  bool from_elsewhere() const { return from_elsewhere_; }
  // It clearly reached both microphones at about the same time, so it should be as loud in both.
  bool from_broadside() const { return from_broadside_; }

private:
  void weigh_polarity(const Comparison& comparison, const Expectation& expectation);
  void weigh_lateness(const Comparison& comparison, const Expectation& expectation);
  float evidence_of_shift(const Comparison& comparison, const Expectation& expectation) const;

  Suspicion inverted_, close_talker_, swapped_;
  Suspicion talker_found_;  // the geometry has fitted some sound
  std::array<Suspicion, 2> late_;
  bool from_talker_ = false;
  bool from_elsewhere_ = false;
  bool from_broadside_ = false;
};

}  // namespace dualmic::faults
