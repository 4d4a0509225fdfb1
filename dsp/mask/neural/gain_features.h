#pragma once

#include "beam/beam.h"
#include "mask/neural/voice_selector.h"

namespace dualmic::neural {

// What the beam stage knows about one frame.
struct BeamEvidence {
  const Spectrum& y1;
  const Spectrum& y2;  // zero with one microphone
  bool pair;
  const Beam& beam;
  const CovarianceBins& noise;
  const Prior& prior;  // the talker, averaged over seconds
};

// What the network's second half is told beside the first half's channels.
class GainFeatures {
public:
  explicit GainFeatures(const Framing& framing);

  const FeatureRows& compute(const BeamEvidence& evidence, const BandLevels& levels,
                             const Selection& selection);

private:
  // What is measured in each bin, and averaged over each band.
  enum Measure {
    output,         // |Z|^2
    agreement,      // Re(Z Y1*)
    noise_in,       // the noise covariance's power at the primary microphone,
    noise_out,      // at the beam's output,
    noise_blocked,  // and in the blocked channel
    innovation,     // the blocked channel's power, by the RTF from before this frame
    slow_blocked,   // and by the prior's mean
    leaked,         // what the prior expects of that
    measure_count
  };

  void measure(const BeamEvidence& evidence);

  int bins_;
  std::shared_ptr<const BandMaps> maps_;
  AverageRate mean_rate_;
  float talker_rate_, attack_rate_, release_rate_;
  float talker_level_ = 0;
  ComplexBins last_rtf_;
  BinRows<measure_count> in_bins_;
  BandRows<measure_count> in_bands_{};
  BandRows<1> mean_output_{}, talker_power_{};
  FeatureRows features_{};
};

}  // namespace dualmic::neural
