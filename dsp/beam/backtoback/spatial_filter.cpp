#include "beam/backtoback/spatial_filter.h"

namespace dualmic::backtoback {

SpatialFilter::SpatialFilter(const Framing& framing)
    : framing_(framing),
      voice_activity_(framing),
      bin_level_(framing.speech_bins()),
      frame_delay_(framing),
      bin_delay_(framing),
      probability_{Bins(framing.bins()), Bins(framing.bins())} {}

void SpatialFilter::update(const Settings& settings) {
  const Tuning& tuning = settings.back_to_back;
  const double hop = framing_.hop_seconds();
  const auto feature = [hop](double gain, double time_constant) {
    return Feature{static_cast<float>(gain), smoothing(hop, time_constant)};
  };
  enabled_ = tuning.spatial_filter;
  newest_ = tuning.level_smoothing > 0 ? smoothing(hop, tuning.level_smoothing) : 1;
  weight_ = static_cast<float>(tuning.talker_weight);
  frame_level_setting_ = feature(tuning.frame_level_gain, tuning.frame_level_time_constant);
  bin_level_setting_ = feature(tuning.bin_level_gain, tuning.bin_level_time_constant);
  frame_delay_setting_ = feature(tuning.frame_delay_gain, tuning.frame_delay_time_constant);
  bin_delay_setting_ = feature(tuning.bin_delay_gain, tuning.bin_delay_time_constant);
  frame_delay_.set_spacing(settings.mic_spacing);
  bin_delay_.set_spacing(settings.mic_spacing);
}

void SpatialFilter::process(const Spectrum& front_microphone, const Spectrum& rear_microphone,
                            const BeamPair& beams) {
  const auto power_of = [&](const Beam& beam) {
    return sum_over_bins(beams.bins(), [&](int k) { return beams.contrast()[k] * norm(beam.output[k]); });
  };
  const Sides<float> power{power_of(beams.front()), beams.rear_weight() * power_of(beams.rear())};
  power_ = {mix(power_.front, power.front, newest_), mix(power_.rear, power.rear, newest_)};
  voice_activity_.observe(max(power.front, power.rear));
  if (!enabled_) {
    probability_.front.fill(voice_activity_.voiced() ? 1 : 0);
    probability_.rear = probability_.front;
    return;
  }

  const float difference = level_difference(power_.front, power_.rear);
  const bool voiced = voice_activity_.voiced() || std::abs(difference) > one_sided_db;
  const auto step = [&](const Feature& feature) {
    return FeatureStep{voiced ? Learning{0, feature.rate} : Learning{feature.rate, 0}, weight_, feature.gain};
  };
  Sides<float> by_level{1, 1};
  Sides<float> by_delay{1, 1};
  if (frame_level_setting_.enabled()) {
    by_level = frame_level_.factor(difference, step(frame_level_setting_));
  }
  if (frame_delay_setting_.enabled()) {
    by_delay = frame_delay_.factor(frame_delay_.delay(front_microphone, rear_microphone),
                                   step(frame_delay_setting_));
  }
  for_each_bin(beams.bins(), [this, by_level, by_delay](int k) {
    probability_.front[k] = by_level.front * by_delay.front;
    probability_.rear[k] = by_level.rear * by_delay.rear;
  });
  if (bin_level_setting_.enabled()) {
    bin_level_.fuse(beams, newest_, step(bin_level_setting_), probability_);
  }
  if (bin_delay_setting_.enabled()) {
    bin_delay_.fuse(front_microphone, rear_microphone, step(bin_delay_setting_), probability_);
  }
  extend_upwards(beams.bins());
}

// The bins above those of the beams follow the highest of them.
void SpatialFilter::extend_upwards(int bins) {
  constexpr int followed = 2 * max_lanes;
  if (bins == framing_.bins()) {
    return;
  }
  for (Bins* side : {&probability_.front, &probability_.rear}) {
    const float* highest = side->data() + bins - followed;
    const float mean = sum_over_bins(followed, [highest](int k) { return highest[k]; }) / followed;
    std::fill(side->data() + bins, side->data() + framing_.bins(), mean);
  }
}

}  // namespace dualmic::backtoback
