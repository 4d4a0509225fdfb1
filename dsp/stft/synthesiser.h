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
  void restart();

private:
  // Leaves in samples_ the signal whose spectrum is bin(k).
  template <class Bin>
  void invert(const Bin& bin);
  void overlap_add(float earlier_gain, float gain, Bins& sum) const;

  Framing framing_;
  std::shared_ptr<const Window> window_;
  InverseRealFft fft_;
  Bins spectrum_, samples_;
  // The right channel is held as its difference from the left, which costs nothing while they are the same.
  Bins left_, difference_;
  int differing_hops_ = 0;  // until the difference is all zero
};

}  // namespace dualmic
