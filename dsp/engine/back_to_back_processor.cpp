#include "engine/back_to_back_processor.h"

namespace dualmic {

using backtoback::Look;

BackToBackProcessor::BackToBackProcessor(const Framing& framing, const Profile& profile)
    : tracking_(Settings::defaults(Method::mvdr).mvdr),
      beams_(framing, profile),
      aim_(framing.speech_bins()),
      spatial_filter_(framing),
      sides_{Side(framing), Side(framing)},
      mix_limiter_(framing) {
  tracking_.voices = mvdr::Voices::aimed;
}

void BackToBackProcessor::update(const Settings& settings) {
  const Look look = settings.back_to_back.look;
  // The side that has been running knows the noise. A new one would take the talker for it.
  if (look != look_ && look_ != Look::both) {
    const bool front = look_ == Look::front;
    sides_.of(!front) = sides_.of(front);
    followed_design_ = -1;
  }
  look_ = look;
  use_spatial_filter_ = settings.back_to_back.spatial_filter;
  use_network_ = settings.post_filter == PostFilterKind::learned;
  beams_.update(settings);
  spatial_filter_.update(settings);
  for (Side* side : {&sides_.front, &sides_.rear}) {
    side->learned.update(tracking_, settings.max_attenuation);
    side->classical.update(settings, /*keep_all=*/false);
  }
}

void BackToBackProcessor::process(const Spectrum& primary, const Spectrum* secondary,
                                  OutputFilters& filters) {
  filters.layout = look_ == Look::both && secondary != nullptr ? OutputLayout::sides : OutputLayout::same;
  if (secondary == nullptr) {
    Side& side = sides_.of(reporting_front());
    if (use_network_) {
      side.learned.process(primary, nullptr, {}, filters.left);
    } else {
      side.classical.apply(primary, filters.left);
    }
    return;
  }
  beams_.form(primary, *secondary);
  spatial_filter_.process(primary, *secondary, beams_);
  follow_design();
  if (look_ != Look::rear) {
    filter_side(true, primary, *secondary, filters.left);
  }
  if (look_ != Look::front) {
    Filter& filter = filters.split() ? filters.right : filters.left;
    filter_side(false, *secondary, primary, filter);
    filter.swap_inputs();
  }
  if (filters.split()) {
    mix_limiter_.apply(primary, *secondary, filters);
  }
}

// The network knows the talker from the noise well enough for its beam to adapt to both. It is aimed where
// the fixed beam is.
void BackToBackProcessor::follow_design() {
  if (followed_design_ == beams_.designs()) {
    return;
  }
  followed_design_ = beams_.designs();
  for (const bool front : {true, false}) {
    const Beam& beam = front ? beams_.front() : beams_.rear();
    for_each_bin(aim_.bins, [&](int k) { aim_.set(k, beam.rtf[k], max(beam.leak[k], Prior::least_leak)); });
    sides_.of(front).learned.adjust_aim(aim_);
  }
}

void BackToBackProcessor::filter_side(bool front, const Spectrum& facing, const Spectrum& opposite,
                                      Filter& filter) {
  const Bins* probability = use_spatial_filter_ ? &spatial_filter_.probability().of(front) : nullptr;
  Side& side = sides_.of(front);
  if (use_network_) {
    side.learned.process(facing, &opposite, {.spatial_probability = probability}, filter);
  } else {
    side.classical.apply(facing, front ? beams_.front() : beams_.rear(), probability, filter);
  }
}

bool BackToBackProcessor::reporting_front() const {
  return look_ == Look::both ? spatial_filter_.front_is_louder() : look_ == Look::front;
}

const Bins& BackToBackProcessor::talker_presence() const {
  const bool front = reporting_front();
  const Side& side = sides_.of(front);
  if (use_network_) {
    return side.learned.presence().talker;
  }
  return side.classical.presence() != nullptr ? *side.classical.presence()
                                              : spatial_filter_.probability().of(front);
}

}  // namespace dualmic
