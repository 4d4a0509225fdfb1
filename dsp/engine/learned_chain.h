#pragma once

#include "beam/mvdr/beamformer.h"
#include "mask/gains.h"
#include "mask/neural/gain_features.h"
#include "mask/neural/presence_features.h"
#include "mask/neural/treble_gain.h"

namespace dualmic {

// post-filter=learned, for one talker or one side: the network's presence, the beam, the network's gain.
class LearnedChain {
public:
  // `two_sided` is as in neural::Request.
  LearnedChain(const Framing& framing, bool two_sided);

  // The voices must not be `automatic`, and `aimed` needs an aim.
  void update(const mvdr::Tuning& tuning, double max_attenuation);
  // As in mvdr::Beamformer. The prior needs Framing::speech_bins().
  void aim(const Prior* given);
  void adjust_aim(const Prior& given);

  // What other stages have found in this frame; either may be null.
  struct Hints {
    const Bins* spatial_probability;  // the back-to-back paper's eq. 12
    const mvdr::McSpp* tracker;       // steers the beam in place of the network's presence
  };
  // With one microphone, `y2` is null. The filter's first input is `y1`.
  void process(const Spectrum& y1, const Spectrum* y2, Hints hints, Filter& filter);

  const Presence& presence() const { return presence_; }
  // For the trainer, which runs its latest weights here.
  neural::Network& network() { return network_; }
  const Beam& beam() const { return beamformer_.beam(); }

private:
  const neural::Selection& estimate_presence(const Spectrum& y1, const Spectrum& y2, bool pair,
                                             const Bins* spatial);
  const float* estimate_gains(const neural::BeamEvidence& evidence, const neural::Selection& selection);

  int bins_;
  bool two_sided_;
  mvdr::Voices voices_ = mvdr::Voices::all;
  float floor_ = 0;
  Prior aim_;
  Spectrum silence_;
  std::shared_ptr<const neural::BandMaps> maps_;
  neural::Network network_;

  neural::PresenceFeatures presence_features_;
  neural::VoiceSelector selector_;
  Presence presence_;
  mvdr::Beamformer beamformer_;
  neural::GainFeatures gain_features_;
  Gains gains_;
  neural::TrebleGain treble_gain_;
};

}  // namespace dualmic
