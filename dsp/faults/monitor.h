#pragma once

#include "faults/fault.h"
#include "faults/gain_mismatch.h"
#include "faults/suspicion.h"
#include "faults/symptoms.h"
#include "faults/timing.h"
#include "faults/waveform.h"

namespace dualmic::faults {

// What the processor is given.
struct Remedy {
  bool operator==(const Remedy&) const = default;

  bool exchanged = false;  // the secondary is the reference, in place of the primary
  bool alone = false;      // the other one is not used
  float gain = 1;          // for the other one; negative to invert it
};

// Watches the input, and decides what is wrong and what to do. Only the constructor allocates.
class Monitor {
public:
  // How long a fault must last before the user is told.
  static constexpr float warning_seconds = 1;

  explicit Monitor(const Framing& framing);

  void expect(const Expectation& expectation);
  void observe(const Frame& frame);
  // Complete frames, and those that only a dead channel spoils: it may hold nothing but NaN.
  bool can_learn_from(const Frame& frame) const {
    return frame.complete || (frame.levels.rejected && (channels_[0].flat || channels_[1].flat));
  }

  // Follows the evidence within a fraction of a second.
  const Remedy& remedy() const { return remedy_; }
  // The gravest fault that has lasted long enough.
  Fault fault() const { return fault_; }

private:
  struct Channel {
    Suspicion flat;  // no signal at all
    Suspicion deaf;  // only its own noise
    Suspicion crackling, clipping, windy, hissing, weak, offset;
    Suspicion quieter;    // for any reason, healthy or not
    Suspicion hears;      // speech moves it, while the other is noisy
    Suspicion fallen;     // a moment ago, so that the coherence has not caught up
    Suspicion startling;  // it changed abruptly, and the verdict is still out
    float clipped_share = 0;
    float mean_offset = 0;
    int hiss_band = 0;
    float hiss_db = 0;
    float liveliness = 0;  // the recent mean of its movement
  };

  void weigh_waveform(const Frame& frame);
  void weigh_block(const InputLevels& levels);
  void weigh_noise(int index, const Symptoms& own, const Symptoms& other);
  void weigh_level(int index, const Symptoms& own, const Symptoms& other);
  void weigh_likeness(bool moving);
  float within(float seconds) const { return comparison_.within(seconds); }
  bool is_close_primary(int channel) const {
    return timing_.close_talker() && channel == expectation_.primary;
  }
  void weigh_change(int index, const Symptoms& own);
  void weigh_mismatch();
  bool is_near_other_source(int channel) const;
  Remedy choose_remedy() const;
  Fault choose_fault() const;

  Comparison comparison_;
  Waveform waveform_;
  Timing timing_;
  GainMismatch mismatch_;
  float hop_seconds_;
  Expectation expectation_;
  std::array<Channel, 2> channels_;
  Suspicion duplicated_;
  Suspicion primary_is_clearer_;  // although it is weak
  Remedy remedy_;
  Fault fault_;
};

}  // namespace dualmic::faults
