#pragma once

#include <optional>

#include "core/covariance.h"
#include "faults/level_tracker.h"
#include "stft/analyser.h"

namespace dualmic::faults {

// The share of each channel's loudness that is voice. It is needed only while one is suspect.
using Voiced = std::optional<std::array<float, 2>>;

// How the two channels differ while either has sound. Differences are channel 0 less channel 1.
struct SoundComparison {
  float seconds = 0;  // of sound so far, up to the memory
  std::array<float, 2> voiced{};
  float level_db = 0;
  float floor_db = 0;
  float room_db = 0;
  float power_db = 0;
  float tilt_db = 0;
};

// Measures the two channels against each other. It decides nothing.
class ChannelComparison {
public:
  explicit ChannelComparison(const Framing& framing);

  // Returns whether it has checked this frame.
  bool observe(const Spectra& spectra, const Voiced& voiced);

  const SoundComparison& sound() const { return sound_; }
  // They have no sound in common.
  bool unrelated() const { return unrelated_; }
  // The share of power that no gain turns from one channel into the other.
  float difference() const { return difference_; }
  // 2 E[Y1 Y2*] over the power of both: near 1 where they are alike, and small where one is much the louder.
  Complex correlation(int band) const { return correlation_.at(band); }

private:
  Covariance band_sum(const Spectra& spectra, int band) const;
  void compare_sound(const Voiced& voiced);

  std::array<int, band_count + 1> edges_{};
  int hops_per_check_;
  float check_seconds_;
  int hops_ = 0;
  float checks_ = 0;
  std::array<LevelTracker, 2> levels_;
  std::array<Complex, band_count> coherence_{}, correlation_{};
  float difference_ = 1;
  bool unrelated_ = false;
  SoundComparison sound_;
};

}  // namespace dualmic::faults
