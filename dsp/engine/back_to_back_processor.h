#pragma once

#include "beam/backtoback/spatial_filter.h"
#include "engine/classical_gain.h"
#include "engine/mix_limiter.h"
#include "engine/processor.h"

namespace dualmic {

// backtoback-spatialfilter: Tashev, Mihov, Gleghorn and Acero, "Sound Capture System and Spatial Filter for
// Small Devices", figure 1. The primary microphone faces front.
class BackToBackProcessor final : public Processor {
public:
  BackToBackProcessor(const Framing& framing, const Profile& profile);

  void update(const Settings& settings) override;
  void process(const Spectrum& primary, const Spectrum* secondary, OutputFilters& filters) override;

  // With both looks, these are of the louder side.
  const Bins& talker_presence() const override;
  LearnedChain& learned_chain() override { return sides_.of(reporting_front()).learned; }

private:
  // The last stages for one side. They know only the microphone that faces that side and the opposite one,
  // so they can go on with the other side when the look turns round.
  struct Side {
    explicit Side(const Framing& framing) : learned(framing, /*two_sided=*/true), classical(framing) {}

    LearnedChain learned;
    ClassicalGain classical;
  };

  void follow_design();
  void filter_side(bool front, const Spectrum& facing, const Spectrum& opposite, Filter& filter);
  bool reporting_front() const;

  backtoback::Look look_ = backtoback::Look::front;
  bool use_spatial_filter_ = false;
  bool use_network_ = false;
  mvdr::Tuning tracking_;  // for the network's beam
  backtoback::BeamPair beams_;
  int followed_design_ = -1;
  Prior aim_;
  backtoback::SpatialFilter spatial_filter_;
  backtoback::Sides<Side> sides_;
  backtoback::MixLimiter mix_limiter_;
};

}  // namespace dualmic
