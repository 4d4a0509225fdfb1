#pragma once

#include "../processor.h"
#include "mvdr/beamformer.h"
#include "profile/profile.h"

namespace dualmic::mvdr {

class Processor final : public dualmic::Processor {
public:
  Processor(const Framing& framing, const Profile& /*profile*/)
      : bins_(framing.bins()), noise_(bins_), beam_(bins_), post_filter_(framing) {
    beam_.rtf.fill({1, 0});
    beam_.leak.fill(0.1F);
  }
  void update(const Settings& settings) override { post_filter_.update(settings); }
  void process(const Spectrum& primary, const Spectrum& secondary, OutputFilters& filters) override {
    noise_.learn(primary, secondary, talker_presence(), 0.02F);
    form_mvdr_beam(bins_, primary, secondary, noise_.matrix(), 1, beam_);
    post_filter_.apply({primary, beam_, Guidance::given}, filters.left);
  }
  void process_alone(const Spectrum& microphone, OutputFilters& filters) override {
    post_filter_.apply_alone(microphone, filters.left);
  }
  PostFilter& post_filter() override { return post_filter_; }
  const Bins& talker_presence() const override { return post_filter_.gains().talker; }

private:
  int bins_;
  NoiseCovariance noise_;
  Beam beam_;
  PostFilter post_filter_;
};

}  // namespace dualmic::mvdr
