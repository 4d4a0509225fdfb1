#pragma once

#include "core/framing.h"
#include "mask/neural/learned_filter.h"
#include "mask/omlsa/omlsa.h"
#include "settings/settings.h"
#include "stft/filter.h"

namespace dualmic {

// The last stage of both methods: turns a beam, and the evidence about it, into the frame's filter.
class PostFilter {
public:
  explicit PostFilter(const Framing& framing);

  void update(const Settings& settings);
  // The filter's first input is evidence.reference.
  void apply(const Evidence& evidence, Filter& filter);
  // Plain denoising of one microphone.
  void apply_alone(const Spectrum& microphone, Filter& filter);

  PostFilterKind kind() const { return kind_; }
  // Of the latest frame. With no post-filter, `talker` and `voice` are not kept up.
  const Gains& gains() const { return gains_; }
  LearnedFilter& learned() { return learned_; }

private:
  int bins_;
  PostFilterKind kind_ = PostFilterKind::none;
  float floor_ = 0;
  Gains gains_;
  Beam lone_beam_;
  Omlsa omlsa_;
  LearnedFilter learned_;
};

}  // namespace dualmic
