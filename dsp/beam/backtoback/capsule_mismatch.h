#pragma once

#include "beam/backtoback/beam_design.h"
#include "core/framing.h"

namespace dualmic::backtoback {

// Learns how much more sensitive the rear capsule is than the front one. Sound that reaches both at the same
// moment, from the side or from all round, should be equally loud in both whatever their pattern. Sound from
// nearer the axis counts for much less, as the design must say what level difference to expect of it.
class CapsuleMismatch {
public:
  CapsuleMismatch(const Framing& framing, float expected_db);

  void configure(const Profile& profile, const DesignSettings& settings);
  void observe(const Spectrum& front, const Spectrum& rear);

  float db() const { return from_anywhere_.db; }

private:
  struct Mean {
    void add(float value_db, float weight, double memory_seconds);

    float db;
    float evidence = 0;
  };

  void learn(Covariance sound, float full_phase);

  Framing framing_;
  int hops_between_checks_;
  int first_bin_ = 0;
  int band_bins_ = 0;
  float phase_per_bin_ = 0;
  float axis_db_ = 0;  // how much louder the front capsule should hear a source straight ahead
  Bins whitening_;
  float expected_db_;
  int hops_to_wait_ = 0;
  Mean lately_, from_the_side_, from_anywhere_;
};

}  // namespace dualmic::backtoback
