#pragma once

#include "beam/mvdr/beamformer.h"
#include "beam/mvdr/kalman_rtf.h"
#include "beam/mvdr/mc_spp.h"
#include "beam/mvdr/prior_learner.h"
#include "beam/mvdr/talker_detector.h"
#include "engine/processor.h"

namespace dualmic::mvdr {

// Martín-Doñas, López-Espejo, Gomez and Peinado, "An Extended Kalman Filter for RTF Estimation in
// Dual-Microphone Smartphones": noise tracking, RTF estimation and an MVDR beam.
class Processor final : public dualmic::Processor {
public:
  Processor(const Framing& framing, const Profile& profile);

  void update(const Settings& settings) override;
  void process(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) override;
  void process_alone(const Spectrum& microphone, OutputFilters& filters) override;
  PostFilter& post_filter() override { return post_filter_; }
  const Bins& talker_presence() const override { return *talker_; }

private:
  void choose_prior(double spacing, double direction);
  void start_from_prior();
  void learn_as_published(const Spectrum& y1, const Spectrum& y2);
  void learn_guarded(const Spectrum& y1, const Spectrum& y2, const Bins& talker, const Bins& voice);
  void beamform(const Spectrum& y1, const Spectrum& y2, Filter& filter);
  void average_over_gate(const Spectrum& y1, const Spectrum& y2);
  void track_rtf(const Spectrum& y1, const Spectrum& y2);
  void learn_prior(const Spectrum& y1, const Spectrum& y2, const Bins& voice);

  Framing framing_;
  bool has_profile_;
  Guidance guidance_;
  Tuning tuning_{.direction = -1};
  double spacing_ = 0;
  float noise_rate_ = 0;
  float input_rate_ = 0;
  float talker_rate_ = 0;
  float gate_threshold_ = 0;
  KalmanRtf::Constants kalman_constants_{};

  Prior prior_;
  PriorLearner learner_;
  NoiseCovariance noise_;
  CovarianceBins input_, gated_noise_;
  McSpp mc_spp_;
  TalkerDetector detector_;
  Bins gate_;
  KalmanRtf kalman_;
  ComplexBins estimate_;  // by evd, cw or cs
  Beam beam_;
  PostFilter post_filter_;
  const Bins* talker_;
};

}  // namespace dualmic::mvdr
