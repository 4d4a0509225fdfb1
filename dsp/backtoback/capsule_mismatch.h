#pragma once

#include "backtoback/beam_design.h"
#include "core/framing.h"

namespace dualmic::backtoback {

// Learns how much more sensitive the rear capsule is than the front one. Sound that reaches both at the same
// moment, from the side or from all round, should be equally loud in both whatever their pattern. Sound from
// nearer the axis counts for much less, as the capsule model must say what level difference to expect of it.
class CapsuleMismatch {
public:
  explicit CapsuleMismatch(const Framing& framing);

  void configure(const DesignSettings& settings);
  void observe(const Spectrum& front, const Spectrum& rear);

  float db() const { return db_; }

private:
  void learn(Covariance sound, float full_phase);

  Framing framing_;
  int hops_between_looks_;
  float retention_;
  int first_bin_ = 0;
  int band_bins_ = 0;
  float phase_per_bin_ = 0;
  float axis_db_ = 0;  // how much louder the front capsule should hear a source straight ahead
  Bins whitening_;
  int hops_to_wait_ = 0;
  float evidence_ = 0;
  float db_ = 0;
};

}  // namespace dualmic::backtoback
