#include "beam/mvdr/beamformer.h"

#include "beam/mvdr/covariance_rtf.h"

namespace dualmic::mvdr {
namespace {

// The gate opens where the noise happens to be low, and the covariance holds some of the talker.
constexpr float noise_under_speech = 0.05F;
// Estimators that know no prior would follow every lapse of the gate, so the prior keeps this share.
constexpr float guarded_prior_share = 0.4F;
// The weight of the first prior, against all sound heard.
constexpr float trust_in_given_prior = 0.02F;
constexpr float trust_in_no_prior = 0.002F;

constexpr bool uses_covariances(RtfEstimatorKind kind) {
  return kind != RtfEstimatorKind::ekf && kind != RtfEstimatorKind::fixed;
}

}  // namespace

void form_mvdr_beam(int bins, const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise,
                    float leak_compensation, Beam& beam) {
  for_each_bin(bins, [&, leak_compensation](int k) {
    const Covariance phi = loaded(noise[k]);
    const Complex rtf = beam.rtf[k];
    const float talker_power = max(norm(y1[k]) - phi.first, 0);
    const float blocked = blocked_power(phi, rtf) + leak_compensation * beam.leak[k] * talker_power;
    beam.canceller.set(k, (1 / (blocked + tiny_power)) * (phi.cross - phi.first * conj(rtf)));
    beam.form(k, y1[k], y2[k]);
  });
}

Beamformer::Beamformer(const Framing& framing, int bins, const Tracking& tracking)
    : bins_(bins),
      hop_seconds_(framing.hop_seconds()),
      tracking_(tracking),
      first_prior_(bins),
      prior_(bins),
      learner_(bins),
      noise_(bins),
      noise_weight_(bins),
      gated_input_(bins),
      gated_noise_(bins),
      gate_(bins),
      kalman_(bins),
      estimate_(bins),
      beam_(bins) {
  aim(nullptr);
}

void Beamformer::update(const Tuning& tuning) {
  tuning_ = tuning;
  noise_rate_ = smoothing(hop_seconds_, tracking_.noise_time_factor * tuning.noise_time_constant);
  input_rate_ = smoothing(hop_seconds_, tuning.signal_time_constant);
  talker_rate_ = smoothing(hop_seconds_, tuning.talker_time_constant);
  gate_threshold_ = static_cast<float>(power_from_db(tuning.gate_threshold));
  given_pull_ = smoothing(hop_seconds_ * tuning.prior_pull, 1);
  learned_pull_ = smoothing(hop_seconds_ * tuning.prior_pull * tracking_.pull_factor, 1);
}

void Beamformer::limit_to(int bins) {
  bins_ = bins;
  learner_.limit_to(bins);
  kalman_.limit_to(bins);
}

void Beamformer::aim(const Prior* given) {
  aimed_ = given != nullptr;
  if (aimed_) {
    first_prior_.copy_from(*given);
  } else {
    first_prior_.clear();
  }
  prior_ = first_prior_;
  beam_.rtf = estimate_ = prior_.mean;
  beam_.leak = prior_.leak;
  kalman_.start(prior_);
  learner_.forget();
  gated_input_.clear();
  gated_noise_.clear();
}

void Beamformer::adjust_aim(const Prior& given) {
  if (aimed_) {
    first_prior_.copy_from(given);
  } else {
    aim(&given);
  }
}

const Beam& Beamformer::steer(const Spectrum& y1, const Spectrum& y2, const Presence& presence) {
  track_noise(y1, y2, presence.noise);
  learn_prior(y1, y2, presence.talker, presence.voice);
  for_each_bin(bins_, [&](int k) { gate_[k] = square(square(presence.talker[k])); });
  if (uses_covariances(tuning_.rtf_estimator)) {
    average_over_gate(y1, y2);
    estimate_from(gated_input_, gated_noise_, guarded_prior_share);
  }
  return form(y1, y2);
}

const Beam& Beamformer::steer(const Spectrum& y1, const Spectrum& y2, const McSpp& tracker) {
  for_each_bin(bins_, [&, threshold = gate_threshold_](int k) {
    noise_.set(k, tracker.noise()[k]);
    gate_[k] = tracker.beta()[k] > threshold ? 1.0F : 0.0F;  // section II-B
  });
  learn_prior(y1, y2, tracker.presence(), gate_);
  if (uses_covariances(tuning_.rtf_estimator)) {
    estimate_from(tracker.input(), noise_, 0);
  }
  return form(y1, y2);
}

void Beamformer::track_noise(const Spectrum& y1, const Spectrum& y2, const Bins& weight) {
  for_each_bin(bins_, [&, rate = noise_rate_, least = tracking_.least_noise_weight](int k) {
    const float total = mix(noise_weight_[k], weight[k], rate);
    noise_.set(k, mix(noise_[k], outer_product(y1[k], y2[k]), rate * weight[k] / max(total, least)));
    noise_weight_[k] = total;
  });
}

void Beamformer::learn_prior(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice) {
  if (learns_prior()) {
    learner_.learn(y1, y2, talker, voice, talker_rate_);
    learner_.estimate(first_prior_, aimed_ ? trust_in_given_prior : trust_in_no_prior, prior_);
    beam_.leak = prior_.leak;
  }
}

// Over the talker's frames only, and the noise over the same ones, so that their difference is the talker.
void Beamformer::average_over_gate(const Spectrum& y1, const Spectrum& y2) {
  for_each_bin(bins_, [&, rate = input_rate_](int k) {
    const float share = rate * gate_[k];
    gated_input_.set(k, mix(gated_input_[k], outer_product(y1[k], y2[k]), share));
    gated_noise_.set(k, mix(gated_noise_[k], noise_under_speech * noise_[k], share));
  });
}

void Beamformer::estimate_from(const CovarianceBins& input, const CovarianceBins& noise, float prior_share) {
  estimate_rtf_from_covariances(tuning_.rtf_estimator, bins_, input, noise, gate_, estimate_);
  for_each_bin(bins_, [this, prior_share](int k) {
    beam_.rtf.set(k, mix(estimate_[k], prior_.mean[k], prior_share));
  });
}

const Beam& Beamformer::form(const Spectrum& y1, const Spectrum& y2) {
  const auto compensation = static_cast<float>(tuning_.leak_compensation);
  if (tuning_.rtf_estimator == RtfEstimatorKind::ekf) {
    const KalmanRtf::Constants constants{
        .process_noise = tracking_.process_noise_factor * static_cast<float>(tuning_.process_noise),
        .pull = learns_prior() ? learned_pull_ : given_pull_,
        .leak_compensation = compensation};
    kalman_.update(y1, y2, noise_, gate_, prior_, constants, beam_.rtf);
  } else if (tuning_.rtf_estimator == RtfEstimatorKind::fixed) {
    beam_.rtf = aimed_ ? first_prior_.mean : prior_.mean;
  }
  form_mvdr_beam(bins_, y1, y2, noise_, tracking_.leak_factor * compensation, beam_);
  return beam_;
}

}  // namespace dualmic::mvdr
