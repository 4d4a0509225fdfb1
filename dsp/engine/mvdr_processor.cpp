#include "engine/mvdr_processor.h"

#include "profile/geometry.h"

namespace dualmic {

using mvdr::Voices;

MvdrProcessor::MvdrProcessor(const Framing& framing, const Profile& profile)
    : framing_(framing),
      has_profile_(!profile.talker.empty()),
      profile_spacing_(profile.spacing),
      aim_(framing.bins()),
      learned_(framing, /*two_sided=*/false),
      mc_spp_(framing),
      detector_(framing),
      beamformer_(framing, framing.bins(), mvdr::tracking_alone),
      gain_(framing),
      talker_(&learned_.presence().talker) {
  if (has_profile_) {
    aim_.sample(profile.talker, framing);
  }
}

void MvdrProcessor::update(const Settings& settings) {
  mvdr::Tuning tuning = settings.mvdr;
  tuning.voices = voices_kept(settings, has_profile_);
  const bool aimed = tuning.voices == Voices::aimed;
  const bool moved =
      settings.mic_spacing != spacing_ || (!has_profile_ && tuning.direction != tuning_.direction);
  if (aimed != (tuning_.voices == Voices::aimed) || (aimed && moved)) {
    if (aimed && !has_profile_) {
      aim_.model(Geometry{settings.mic_spacing, tuning.direction}, framing_);
    }
    aim_.spacing = static_cast<float>(settings.mic_spacing > 0 ? settings.mic_spacing : profile_spacing_);
    learned_.aim(aimed ? &aim_ : nullptr);
    beamformer_.aim(aimed ? &aim_ : nullptr);
  }
  spacing_ = settings.mic_spacing;
  tuning_ = tuning;
  use_network_ = settings.post_filter == PostFilterKind::learned;
  learned_.update(tuning, settings.max_attenuation);
  mc_spp_.set_time_constants(tuning.signal_time_constant, tuning.noise_time_constant);
  beamformer_.update(tuning);
  const int bins = settings.post_filter == PostFilterKind::none ? framing_.bins() : framing_.speech_bins();
  detector_.limit_to(bins);
  beamformer_.limit_to(bins);
  gain_.update(settings, tuning.voices == Voices::all);
}

void MvdrProcessor::process(const Spectrum& primary, const Spectrum* secondary, OutputFilters& filters) {
  const bool published = secondary != nullptr && tuning_.noise_estimator == mvdr::NoiseEstimatorKind::mc_spp;
  if (published) {
    mc_spp_.track(primary, *secondary);
  }
  if (use_network_) {
    learned_.process(primary, secondary, {.tracker = published ? &mc_spp_ : nullptr}, filters.left);
    talker_ = &learned_.presence().talker;
  } else if (secondary == nullptr) {
    gain_.apply(primary, filters.left);
    talker_ = gain_.presence() != nullptr
                  ? gain_.presence()
                  : &detector_.detect(primary, primary, beamformer_.beam(), true).voice;
  } else if (published) {
    gain_.apply(primary, beamformer_.steer(primary, *secondary, mc_spp_), nullptr, filters.left);
    talker_ = &mc_spp_.presence();
  } else {
    const Presence& presence =
        detector_.detect(primary, *secondary, beamformer_.beam(), tuning_.voices == Voices::all);
    gain_.apply(primary, beamformer_.steer(primary, *secondary, presence), nullptr, filters.left);
    talker_ = &presence.talker;
  }
}

}  // namespace dualmic
