#pragma once

#include "stft/analyser.h"
#include "stft/filter.h"

namespace dualmic {

// The power that these filters leave of a frame.
float filtered_power(int bins, const Spectra& spectra, const OutputFilters& filters);

// Filters an Analyser's frames and turns them back into samples, by overlap-add. Only the constructor
// allocates.
class Synthesiser {
public:
  explicit Synthesiser(const Framing& framing);

  // Finishes the oldest hop of this frame. `channels` is 1 or 2.
  void add(const Frame& frame, const OutputFilters& filters, int channels);
  // Writes frames of the finished hop, interleaved.
  void read(int first, int count, float* output, int channels) const;
  void restart() { overlap_.fill(0); }

private:
  void invert(Spectrum& left, Spectrum& right);

  Framing framing_;
  FrameTransform transform_;
  Bins overlap_;
  Spectra filtered_;
};

}  // namespace dualmic
