#include "engine/back_to_back_processor.h"

namespace dualmic::backtoback {

Processor::Processor(const Framing& framing, const Profile& profile)
    : beams_(framing, profile),
      spatial_filter_(framing),
      look_filters_{LookFilter(framing), LookFilter(framing)},
      mix_limiter_(framing) {}

void Processor::update(const Settings& settings) {
  const Look look = settings.back_to_back.look;
  // The look filter that has been running knows the noise. A new one would take the talker for it.
  if (look != look_ && look_ != Look::both) {
    const bool front = look_ == Look::front;
    look_filters_.of(!front) = look_filters_.of(front);
  }
  look_ = look;
  use_spatial_filter_ = settings.back_to_back.spatial_filter;
  beams_.update(settings);
  spatial_filter_.update(settings);
  look_filters_.front.post_filter().update(settings);
  look_filters_.rear.post_filter().update(settings);
}

void Processor::process(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) {
  beams_.form(primary, secondary);
  spatial_filter_.process(primary, secondary, beams_);
  const Sides<Bins>& probability = spatial_filter_.probability();

  filters.split = look_ == Look::both;
  if (look_ != Look::rear) {
    look_filters_.front.apply(primary, secondary, beams_.front(),
                              use_spatial_filter_ ? &probability.front : nullptr, filters.left);
  }
  if (look_ != Look::front) {
    Filter& filter = filters.split ? filters.right : filters.left;
    look_filters_.rear.apply(secondary, primary, beams_.rear(),
                             use_spatial_filter_ ? &probability.rear : nullptr, filter);
    filter.swap_inputs();
  }
  if (filters.split) {
    mix_limiter_.apply(primary, secondary, filters);
  }
}

void Processor::process_alone(const Spectrum& microphone, OutputFilters& filters) {
  filters.split = false;
  post_filter().apply_alone(microphone, filters.left);
}

bool Processor::reporting_front() const {
  return look_ == Look::both ? spatial_filter_.front_is_louder() : look_ == Look::front;
}

const Bins& Processor::talker_presence() const {
  const bool front = reporting_front();
  const PostFilter& last_stage = look_filters_.of(front).post_filter();
  if (last_stage.kind() != PostFilterKind::none) {
    return last_stage.gains().talker;
  }
  return spatial_filter_.probability().of(front);
}

}  // namespace dualmic::backtoback
