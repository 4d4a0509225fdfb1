#pragma once

#include "core/covariance.h"
#include "faults/voice_detector.h"
#include "stft/analyser.h"

namespace dualmic::faults {

// How the two channels differ while either carries a voice. Differences are channel 0 less channel 1.
struct VoiceComparison {
  float seconds = 0;  // of voice so far, up to the memory
  std::array<float, 2> voiced{};
  float level_db = 0;
  float floor_db = 0;
  float coherence = 0;  // squared, in the best band
};

// Measures the two channels against each other. It decides nothing.
class ChannelComparison {
public:
  explicit ChannelComparison(const Framing& framing);

  // Returns whether it has taken a look at this frame.
  bool observe(const Spectra& spectra);

  const VoiceComparison& voice() const { return voice_; }
  // The share of power that no gain turns from one channel into the other.
  float difference() const { return difference_; }
  // 2 E[Y1 Y2*] over the power of both: near 1 where they are alike, and small where one is much the louder.
  Complex correlation(int band) const { return correlation_.at(band); }

private:
  Covariance band_sum(const Spectra& spectra, int band) const;
  void compare_voices(float coherence);

  std::array<int, band_count + 1> edges_{};
  int hops_per_look_;
  int hops_ = 0;
  float looks_ = 0;
  std::array<VoiceDetector, 2> detectors_;
  std::array<Complex, band_count> coherence_{}, correlation_{};
  float difference_ = 1;
  VoiceComparison voice_;
};

}  // namespace dualmic::faults
