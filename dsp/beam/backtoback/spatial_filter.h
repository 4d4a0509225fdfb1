#pragma once

#include "beam/backtoback/delay_features.h"
#include "beam/backtoback/level_features.h"
#include "beam/backtoback/voice_activity.h"

namespace dualmic::backtoback {

// Sections 2.3 to 2.6: from the microphones and their beams to the probability that each bin comes from the
// front, and from the rear.
class SpatialFilter {
public:
  // A frame that is this much louder in one beam has a source on that side, however steady it is.
  static constexpr float one_sided_db = 4;

  explicit SpatialFilter(const Framing& framing);

  void update(const Settings& settings);
  // `beams` must have been formed from these spectra.
  void process(const Spectrum& front_microphone, const Spectrum& rear_microphone, const BeamPair& beams);

  // Eq. 12 for the latest frame. With spatial-filter off, it is just 1 during voice and 0 otherwise.
  const Sides<Bins>& probability() const { return probability_; }
  bool front_is_louder() const { return power_.front >= power_.rear; }

private:
  struct Feature {
    bool enabled() const { return gain < 1; }

    float gain = 1;
    float rate = 0;
  };

  void extend_upwards(int bins);

  Framing framing_;
  bool enabled_ = false;
  float newest_ = 1;
  float weight_ = 1;
  Feature frame_level_setting_, bin_level_setting_, frame_delay_setting_, bin_delay_setting_;
  Sides<float> power_{};
  VoiceActivity voice_activity_;
  FrameLevelFeature frame_level_;
  BinLevelFeature bin_level_;
  FrameDelayFeature frame_delay_;
  BinDelayFeature bin_delay_;
  Sides<Bins> probability_;
};

}  // namespace dualmic::backtoback
