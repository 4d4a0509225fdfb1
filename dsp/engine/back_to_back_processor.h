#pragma once

#include "beam/backtoback/spatial_filter.h"
#include "engine/look_filter.h"
#include "engine/mix_limiter.h"
#include "engine/processor.h"

namespace dualmic::backtoback {

// Tashev, Mihov, Gleghorn and Acero, "Sound Capture System and Spatial Filter for Small Devices", figure 1.
// The primary microphone faces front.
class Processor final : public dualmic::Processor {
public:
  Processor(const Framing& framing, const Profile& profile);

  void update(const Settings& settings) override;
  void process(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) override;
  void process_alone(const Spectrum& microphone, OutputFilters& filters) override;

  // With both looks, these are of the louder side.
  PostFilter& post_filter() override { return look_filters_.of(reporting_front()).post_filter(); }
  const Bins& talker_presence() const override;

private:
  bool reporting_front() const;

  Look look_ = Look::front;
  bool use_spatial_filter_ = false;
  BeamPair beams_;
  SpatialFilter spatial_filter_;
  Sides<LookFilter> look_filters_;
  MixLimiter mix_limiter_;
};

}  // namespace dualmic::backtoback
