#pragma once

#include "beam/mvdr/talker_detector.h"
#include "engine/classical_gain.h"
#include "engine/processor.h"

namespace dualmic {

// dualmic-mvdr.
class MvdrProcessor final : public Processor {
public:
  MvdrProcessor(const Framing& framing, const Profile& profile);

  void update(const Settings& settings) override;
  void process(const Spectrum& primary, const Spectrum* secondary, OutputFilters& filters) override;
  const Bins& talker_presence() const override { return *talker_; }
  LearnedChain& learned_chain() override { return learned_; }

private:
  Framing framing_;
  bool has_profile_;
  double profile_spacing_;
  double spacing_ = 0;
  mvdr::Tuning tuning_{};  // with the voices resolved
  bool use_network_ = false;
  Prior aim_;

  LearnedChain learned_;
  mvdr::McSpp mc_spp_;
  mvdr::TalkerDetector detector_;
  mvdr::Beamformer beamformer_;
  ClassicalGain gain_;
  const Bins* talker_;
};

}  // namespace dualmic
