#pragma once

#include "beam/beam.h"
#include "mask/neural/network.h"

namespace dualmic::training {

using OutputRows = neural::BandRows<neural::half_outputs>;

// What one frame's outputs are judged against, in each speech bin.
struct FrameTruth {
  explicit FrameTruth(int bins) : input(bins), cancelled(bins), wanted(bins), voices(bins), chosen(bins) {}

  Spectrum input;      // Y1
  Spectrum cancelled;  // what the whole beam takes from it
  Spectrum wanted;
  Spectrum voices, chosen;  // for the two masks
};

struct LossTerms {
  float spectral = 0;  // the error in magnitudes to the power 0.3, and in phase
  float energy = 0;    // the logarithm of the error's energy
  float lost = 0;      // the shortfall of the voice in each syllable
  float masks = 0;
};

// The loss over a chunk of frames, and its gradient with respect to the network's outputs.
class Loss {
public:
  explicit Loss(const Framing& framing);

  // Each adds to `terms`. The number of frames is a multiple of 16.
  void of_masks(std::span<const FrameTruth> truth, std::span<const OutputRows> masks,
                std::span<OutputRows> gradient, LossTerms& terms);
  void of_gains(std::span<const FrameTruth> truth, std::span<const OutputRows> gains,
                std::span<OutputRows> gradient, LossTerms& terms);

private:
  // The derivatives of the terms that span many frames.
  struct Slopes {
    float error_energy, agreement;
  };

  float frame_gradient(const FrameTruth& truth, Slopes slopes, float weight, OutputRows& gradient);

  int bins_;
  std::shared_ptr<const neural::BandMaps> maps_;
  neural::BandedMatrix from_bins_;
  Bins emphasis_;  // adds up to 1, and is 0 in the padding
  Bins audible_;   // the same, but even above 150 Hz and 0 below
  neural::BandRows<1> band_emphasis_{};
  neural::BinRows<2> gains_, slopes_;
  neural::BinRows<3> powers_;
};

}  // namespace dualmic::training
