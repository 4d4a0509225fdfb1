#pragma once

#include <array>
#include <span>

#include "stft/fft.h"
#include "stft/input_conditioner.h"
#include "stft/window.h"

namespace dualmic {

using Spectra = std::array<Spectrum, 2>;

// One analysis frame. A sound has the same bin magnitudes at every rate.
struct Frame {
  const Spectra& spectra;
  std::span<const float> newest_hop;  // interleaved, after conditioning
  InputLevels levels;                 // of the newest hop
  // False if the span holds padding or digital silence, or the transform spoiled sound: nothing may be
  // learned from it.
  bool complete;
  bool padded;  // the newest hop was not full
  bool silent;  // the span is all zero; the spectra are then left as they were
};

// Streaming STFT of two channels. Only the constructor allocates.
class Analyser {
public:
  explicit Analyser(const Framing& framing);

  int frames_until_hop() const { return framing_.hop - filled_; }
  // Takes two of the interleaved `channels`, for at most frames_until_hop().
  void add(const float* input, int frames, int channels = 2, std::array<int, 2> pair = {0, 1});
  // Ends the hop, with zeros if it is not full. The frame is valid until the next add() or analyse().
  Frame analyse();
  // Forgets the samples so far, as if silence had gone before.
  void restart();

  void set_remove_offset(bool remove) { remove_offset_ = remove; }

private:
  float* start_hop();
  void transform();

  Framing framing_;
  std::shared_ptr<const Window> window_;
  // One complex transform holds both channels, as its real and imaginary parts, so these interleave them.
  Fft fft_;
  Bins history_, windowed_, transformed_;
  InputConditioner conditioner_;
  Spectra spectra_;
  int filled_ = 0;
  int whole_hops_ = 0;   // the newest hops that can be learned from
  int silent_hops_ = 0;  // the newest hops that are zero
  bool remove_offset_ = true;
};

}  // namespace dualmic
