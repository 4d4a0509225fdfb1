#pragma once

#include "mask/neural/treble_gain.h"
#include "mask/omlsa/omlsa.h"
#include "settings/settings.h"

namespace dualmic {

// The last stage without the network: post-filter=none or omlsa.
class ClassicalGain {
public:
  explicit ClassicalGain(const Framing& framing);

  // With `keep_all`, a sound is not taken for noise because of where it comes from.
  void update(const Settings& settings, bool keep_all);
  // `spatial_probability` is the back-to-back paper's eq. 12, or null. The filter's first input is `y1`.
  // omlsa needs the beam only in Framing::speech_bins().
  void apply(const Spectrum& y1, const Beam& beam, const Bins* spatial_probability, Filter& filter);
  // The same for one microphone.
  void apply(const Spectrum& y1, Filter& filter);

  // From 0 to 1 in each bin; null with no post-filter.
  const Bins* presence() const { return use_omlsa_ ? &omlsa_.presence() : nullptr; }

private:
  Framing framing_;
  bool use_omlsa_ = false;
  bool keep_all_ = false;
  float floor_ = 0;
  Omlsa omlsa_;
  std::shared_ptr<const neural::BandMaps> maps_;
  neural::TrebleGain treble_gain_;
  Gains gains_;
  Beam no_beam_;
};

}  // namespace dualmic
