#pragma once

#include <optional>

#include "beam/backtoback/capsule_mismatch.h"
#include "beam/beam.h"

namespace dualmic::backtoback {

// The front and rear beams (eq. 1) in every bin. They are fixed, but for following the capsules' mismatch.
class BeamPair {
public:
  BeamPair(const Framing& framing, Profile profile);

  // Designs the beams, unless the settings that matter to them are as before.
  void update(const Settings& settings);
  // Those that form() forms. Above them the beams are only designed.
  int bins() const { return bins_; }
  void form(const Spectrum& front_microphone, const Spectrum& rear_microphone);

  // Each beam's Y1 is the microphone that faces its way.
  const Beam& front() const { return beams_.front; }
  const Beam& rear() const { return beams_.rear; }
  // Counts the times that the beams have changed.
  int designs() const { return designs_; }
  // From 0 to 1: how well the two beams' levels tell front from rear.
  const Bins& contrast() const { return contrast_; }
  // Makes the rear beam's power comparable with the front one's, though its capsule is not as sensitive.
  float rear_weight() const { return rear_weight_; }

private:
  struct SectorBins {
    explicit SectorBins(int bins) : rtf(bins), spread(bins), leak(bins) {}
    Sector operator[](int k) const { return {rtf[k], spread[k], leak[k]}; }
    void set(int k, const Sector& sector);

    ComplexBins rtf;
    CovarianceBins spread;
    Bins leak;
  };

  void sample_sectors(const DesignSettings& settings);
  void design(float mismatch_db);

  Framing framing_;
  int bins_ = framing_.speech_bins();
  Profile profile_;
  std::optional<DesignSettings> settings_;
  float noise_gain_limit_ = 1;
  bool match_capsules_ = false;
  float profile_mismatch_db_;
  float designed_mismatch_db_;
  CapsuleMismatch mismatch_;
  float rear_weight_ = 1;
  int designs_ = 0;
  Sides<SectorBins> sectors_;
  Sides<Beam> beams_;
  Bins contrast_;
};

}  // namespace dualmic::backtoback
