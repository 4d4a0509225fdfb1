#include "engine/mvdr_processor.h"

#include "beam/mvdr/covariance_rtf.h"
#include "profile/geometry.h"

namespace dualmic::mvdr {
namespace {

// Per second. A prior that is being learned moves with the talker, and the filter must keep up with it.
constexpr double pull_to_learned_prior = 25;
// With no network to remove what changes from syllable to syllable, the beam itself has to follow it.
constexpr double haste_without_network = 5;
// The gate opens where the noise happens to be low, and the covariance holds some of the talker.
constexpr float noise_under_speech = 0.3F;
// Estimators that know no prior would follow every lapse of the gate, so the prior keeps this share.
constexpr float prior_share = 0.6F;

}  // namespace

Processor::Processor(const Framing& framing, const Profile& profile)
    : framing_(framing),
      has_profile_(!profile.talker.empty()),
      guidance_(has_profile_ ? Guidance::given : Guidance::learned),
      prior_(framing.bins()),
      learner_(framing.bins()),
      noise_(framing.bins()),
      input_(framing.bins()),
      gated_noise_(framing.bins()),
      mc_spp_(framing),
      detector_(framing),
      gate_(framing.bins()),
      kalman_(framing.bins()),
      estimate_(framing.bins()),
      beam_(framing.bins()),
      post_filter_(framing),
      talker_(&detector_.talker()) {
  prior_.leak.fill(1);
  if (has_profile_) {
    prior_.sample(profile.talker, framing);
  }
  start_from_prior();
}

void Processor::start_from_prior() {
  beam_.rtf = estimate_ = prior_.mean;
  beam_.leak = prior_.leak;
  kalman_.start(prior_);
}

void Processor::choose_prior(double spacing, double direction) {
  guidance_ = spacing > 0 && direction >= 0 ? Guidance::given : Guidance::learned;
  if (guidance_ == Guidance::given) {
    prior_.sample(Geometry{spacing, direction}, framing_);
    start_from_prior();
  }
}

void Processor::update(const Settings& settings) {
  if (!has_profile_ && (settings.mic_spacing != spacing_ || settings.mvdr.direction != tuning_.direction)) {
    choose_prior(settings.mic_spacing, settings.mvdr.direction);
  }
  spacing_ = settings.mic_spacing;
  tuning_ = settings.mvdr;
  const double hop = framing_.hop_seconds();
  const bool hasty = tuning_.noise_estimator == NoiseEstimatorKind::guarded &&
                     settings.post_filter != PostFilterKind::learned;
  noise_rate_ = smoothing(hop * (hasty ? haste_without_network : 1), tuning_.noise_time_constant);
  input_rate_ = smoothing(hop, tuning_.signal_time_constant);
  talker_rate_ = smoothing(hop, tuning_.talker_time_constant);
  gate_threshold_ = static_cast<float>(power_from_db(tuning_.gate_threshold));
  const double pull = tuning_.prior_pull + (guidance_ == Guidance::learned ? pull_to_learned_prior : 0);
  kalman_constants_ = {.process_noise = static_cast<float>(tuning_.process_noise),
                       .pull = smoothing(hop * pull, 1),
                       .leak_compensation = static_cast<float>(tuning_.leak_compensation)};
  post_filter_.update(settings);
}

void Processor::process(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) {
  if (tuning_.noise_estimator == NoiseEstimatorKind::mc_spp) {
    learn_as_published(primary, secondary);
    beamform(primary, secondary, filters.left);
  } else if (post_filter_.kind() == PostFilterKind::learned) {
    // The network is the best judge of what to learn from, and it needs the beam first.
    beamform(primary, secondary, filters.left);
    learn_guarded(primary, secondary, post_filter_.gains().talker, post_filter_.gains().voice);
  } else {
    detector_.judge(primary, secondary, beam_);
    learn_guarded(primary, secondary, detector_.talker(), detector_.voice());
    beamform(primary, secondary, filters.left);
  }
}

void Processor::process_alone(const Spectrum& microphone, OutputFilters& filters) {
  post_filter_.apply_alone(microphone, filters.left);
  talker_ = &post_filter_.gains().talker;
}

void Processor::learn_as_published(const Spectrum& y1, const Spectrum& y2) {
  for_each_bin(framing_.bins(), [&, rate = input_rate_](int k) {
    input_.set(k, mix(input_[k], outer_product(y1[k], y2[k]), rate));
  });
  mc_spp_.track(y1, y2, input_, noise_rate_, noise_.matrix());
  talker_ = &mc_spp_.presence();
  for_each_bin(framing_.bins(), [this, threshold = gate_threshold_](int k) {
    gate_[k] = mc_spp_.beta()[k] > threshold ? 1.0F : 0.0F;  // section II-B
  });
  learn_prior(y1, y2, gate_);
  track_rtf(y1, y2);
}

void Processor::learn_guarded(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice) {
  talker_ = &talker;
  noise_.learn(y1, y2, talker, noise_rate_);
  learn_prior(y1, y2, voice);
  for_each_bin(framing_.bins(), [&](int k) { gate_[k] = square(square(talker[k])); });
  if (tuning_.rtf_estimator != RtfEstimatorKind::ekf && tuning_.rtf_estimator != RtfEstimatorKind::fixed) {
    average_over_gate(y1, y2);
  }
  track_rtf(y1, y2);
}

void Processor::beamform(const Spectrum& y1, const Spectrum& y2, Filter& filter) {
  const bool network = post_filter_.kind() == PostFilterKind::learned;
  const float compensation = kalman_constants_.leak_compensation * (network ? compensation_with_network : 1);
  form_mvdr_beam(framing_.bins(), y1, y2, noise_.matrix(), compensation, beam_);
  post_filter_.apply({.reference = y1, .beam = beam_, .guidance = guidance_, .may_fall_back = true}, filter);
}

// Over the talker's frames only, and the noise over the same ones, so that their difference is the talker.
void Processor::average_over_gate(const Spectrum& y1, const Spectrum& y2) {
  for_each_bin(framing_.bins(), [&, rate = input_rate_](int k) {
    const float share = rate * gate_[k];
    input_.set(k, mix(input_[k], outer_product(y1[k], y2[k]), share));
    gated_noise_.set(k, mix(gated_noise_[k], noise_under_speech * noise_.matrix()[k], share));
  });
}

void Processor::track_rtf(const Spectrum& y1, const Spectrum& y2) {
  if (tuning_.rtf_estimator == RtfEstimatorKind::ekf) {
    kalman_.update(y1, y2, noise_.matrix(), gate_, prior_, kalman_constants_, beam_.rtf);
  } else if (tuning_.rtf_estimator == RtfEstimatorKind::fixed) {
    beam_.rtf = prior_.mean;
  } else {
    const bool guarded = tuning_.noise_estimator == NoiseEstimatorKind::guarded;
    estimate_rtf_from_covariances(tuning_.rtf_estimator, framing_.bins(), input_,
                                  guarded ? gated_noise_ : noise_.matrix(), gate_, estimate_);
    for_each_bin(framing_.bins(), [this, share = guarded ? prior_share : 0](int k) {
      beam_.rtf.set(k, mix(estimate_[k], prior_.mean[k], share));
    });
  }
}

void Processor::learn_prior(const Spectrum& y1, const Spectrum& y2, const Bins& voice) {
  if (guidance_ == Guidance::learned) {
    learner_.learn(y1, y2, *talker_, voice, talker_rate_, prior_);
    beam_.leak = prior_.leak;
  }
}

}  // namespace dualmic::mvdr
