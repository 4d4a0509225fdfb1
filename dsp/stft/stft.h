#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/framing.h"
#include "stft/fft.h"
#include "stft/filter.h"
#include "stft/input_conditioner.h"

namespace dualmic {

// One analysis frame. Spectra are scaled so that a sound has the same bin magnitudes at every rate.
struct Frame {
  const std::array<Spectrum, 2>& spectra;
  std::span<const float> newest_hop;  // interleaved, after conditioning
  InputLevels levels;                 // of the newest hop
  // False if the frame holds padding, digital silence or rejected samples: nothing may be learned from it.
  bool complete;
};

class FrameHandler {
public:
  virtual ~FrameHandler() = default;
  // Called once a hop, except for frames that are all zero.
  virtual const OutputFilters& filters_for(const Frame& frame) = 0;
};

// Streaming analysis and synthesis of two channels, with root-Hann windows. Output frame i corresponds to
// input frame i, and comes out framing().delay() frames later. Only the constructor allocates.
class Stft {
public:
  explicit Stft(const Framing& framing);

  const Framing& framing() const { return framing_; }
  std::size_t frames_until_hop() const { return framing_.hop - filled_; }
  // Frames taken and not yet returned.
  std::size_t held() const { return held_; }
  // What process() will return for this many frames.
  std::size_t output_frames(std::size_t input_frames) const;

  // Takes interleaved stereo, writes 1 or 2 interleaved `channels`, and returns the frames written.
  std::size_t process(const float* input, std::size_t frames, float* output, int channels,
                      FrameHandler& handler);
  // Writes the held() frames and ends the run.
  std::size_t drain(float* output, int channels, FrameHandler& handler);

  void set_remove_offset(bool remove) { remove_offset_ = remove; }
  // Whether NaN, Inf or an absurd magnitude has been seen.
  bool rejected_samples() const { return rejected_samples_; }

private:
  float* newest_hop() { return history_.data() + 2L * (framing_.size - framing_.hop); }
  void run_hop(int channels, FrameHandler& handler);
  void analyse();
  void synthesise(const OutputFilters& filters, int channels);
  void copy_ready(int first, int count, float* output, int channels) const;
  void start_run();

  Framing framing_;
  Fft fft_;
  InputConditioner conditioner_;
  Bins window_;  // like the four arrays below, it interleaves two channels
  Bins history_, overlap_, fft_input_, fft_output_;
  std::array<Spectrum, 2> spectra_;
  std::array<Spectrum, 2> filtered_;
  int filled_ = 0;
  int whole_hops_ = 0;   // the newest hops that can be learned from
  int silent_hops_ = 0;  // the newest hops that are zero
  std::size_t held_ = 0;
  bool remove_offset_ = false;
  bool rejected_samples_ = false;
};

}  // namespace dualmic
