#pragma once

#include "beam/beam.h"
#include "beam/mvdr/kalman_rtf.h"
#include "beam/mvdr/mc_spp.h"
#include "beam/mvdr/prior_learner.h"
#include "beam/presence.h"
#include "settings/mvdr_tuning.h"

namespace dualmic::mvdr {

// Sets the canceller that leaves the least noise, and forms the beam. With `leak_compensation` at 0 this is
// the MVDR beamformer. Above 0 the talker's leak counts as noise in the blocked channel, so the beam eases
// off where it would add more of the talker's reverberation than it removes noise.
void form_mvdr_beam(int bins, const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise,
                    float leak_compensation, Beam& beam);

// How far the beamformer can rely on the stages around it. The factors multiply the parameters of those
// names.
struct Tracking {
  float noise_time_factor;
  float process_noise_factor;
  float pull_factor;  // applies while the prior is being learned, since it then moves with the talker
  float leak_factor;  // for the beam, not for the Kalman filter
  // Below 1, the noise covariance makes up for frames that it had to skip, by up to the inverse of this.
  float least_noise_weight;
  bool refines_given_prior;
};

// With no network to remove what changes from syllable to syllable, the beam itself has to follow it.
inline constexpr Tracking tracking_alone{.noise_time_factor = 0.2F,
                                         .process_noise_factor = 1,
                                         .pull_factor = 250,
                                         .leak_factor = 1,
                                         .least_noise_weight = 1,
                                         .refines_given_prior = false};
// The network's presence is sure enough to learn quickly from, and its gain eases off a beam that is too
// bold.
inline constexpr Tracking tracking_with_network{.noise_time_factor = 1.6F,
                                                .process_noise_factor = 20,
                                                .pull_factor = 20,
                                                .leak_factor = 0.15F,
                                                .least_noise_weight = 0.03F,
                                                .refines_given_prior = true};

// Martín-Doñas, López-Espejo, Gomez and Peinado, "An Extended Kalman Filter for RTF Estimation in
// Dual-Microphone Smartphones": tracks the noise covariance and the talker's RTF, and forms the MVDR beam.
class Beamformer {
public:
  // It works on the lowest `bins` bins.
  Beamformer(const Framing& framing, int bins, const Tracking& tracking);

  void update(const Tuning& tuning);
  // To no more bins than it was made for.
  void limit_to(int bins);
  // Where the talker is said to be. With null, that is learned.
  void aim(const Prior* given);
  // For a prior that has only moved a little: what has been tracked so far stays.
  void adjust_aim(const Prior& given);

  // Learns from one frame, and forms its beam.
  const Beam& steer(const Spectrum& y1, const Spectrum& y2, const Presence& presence);
  // The same as published, where MC-SPP tracks the noise and opens the gate.
  const Beam& steer(const Spectrum& y1, const Spectrum& y2, const McSpp& tracker);

  const Beam& beam() const { return beam_; }
  const CovarianceBins& noise() const { return noise_; }
  // The given prior, or as much of one as has been learned.
  const Prior& prior() const { return prior_; }

private:
  bool learns_prior() const { return !aimed_ || tracking_.refines_given_prior; }
  void learn_prior(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice);
  void track_noise(const Spectrum& y1, const Spectrum& y2, const Bins& weight);
  void average_over_gate(const Spectrum& y1, const Spectrum& y2);
  void estimate_from(const CovarianceBins& input, const CovarianceBins& noise, float prior_share);
  const Beam& form(const Spectrum& y1, const Spectrum& y2);

  int bins_;
  double hop_seconds_;
  Tracking tracking_;
  Tuning tuning_{};
  bool aimed_ = false;
  float noise_rate_ = 0;
  float input_rate_ = 0;
  float talker_rate_ = 0;
  float gate_threshold_ = 0;
  float given_pull_ = 0;
  float learned_pull_ = 0;

  Prior first_prior_;  // what the learned one starts from, and returns to where it has heard nothing
  Prior prior_;
  PriorLearner learner_;
  CovarianceBins noise_;  // eq. 14
  Bins noise_weight_;
  CovarianceBins gated_input_, gated_noise_;
  Bins gate_;
  KalmanRtf kalman_;
  ComplexBins estimate_;  // by evd, cw or cs
  Beam beam_;
};

}  // namespace dualmic::mvdr
