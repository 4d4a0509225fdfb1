#pragma once

#include <optional>

#include "backtoback/beam_design.h"
#include "core/beam.h"
#include "core/framing.h"

namespace dualmic::backtoback {

// The fixed front and rear beams (eq. 1), in every bin.
class BeamPair {
public:
  BeamPair(const Framing& framing, Profile profile);

  // Designs the beams, unless the settings that matter to them are as before.
  void update(const Settings& settings);
  void form(const Spectrum& front_microphone, const Spectrum& rear_microphone);

  // Each beam's Y1 is the microphone that faces its way.
  const Beam& front() const { return beams_.front; }
  const Beam& rear() const { return beams_.rear; }
  // From 0 to 1: how well the two beams' levels tell front from rear.
  const Bins& contrast() const { return contrast_; }

private:
  Framing framing_;
  Profile profile_;
  std::optional<DesignSettings> designed_for_;
  Sides<Beam> beams_;
  Bins contrast_;
};

}  // namespace dualmic::backtoback
