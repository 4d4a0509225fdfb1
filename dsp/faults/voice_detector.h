#pragma once

#include <array>

#include "core/bins.h"
#include "core/framing.h"

namespace dualmic::faults {

// The detectors look at the spectra this often, whatever the hop.
inline constexpr float look_seconds = 0.016F;

// Where speech is strong, and every rate has sound.
inline constexpr std::array band_edges_hz{120.0, 400.0, 1100.0, 2200.0, 3600.0};
inline constexpr int band_count = band_edges_hz.size() - 1;
using BandValues = std::array<float, band_count>;

// Whether one channel carries a voice, at any level. Hiss and thumps have no harmonics, and hum never changes.
class VoiceDetector {
public:
  explicit VoiceDetector(const Framing& framing);

  void observe(const Spectrum& spectrum, const BandValues& power);

  float voiced() const { return voiced_; }  // from 0 to 1
  // Means over the bands.
  float level_db() const { return level_db_; }
  float floor_db() const { return floor_db_; }

private:
  float measure_persistence(const Spectrum& spectrum, float total_power);
  void track_floor(const BandValues& power);

  int first_bin_, bins_;
  Bins log_power_;
  Bins ripple_, usual_ripple_;  // the fine structure of the spectrum
  float ripple_energy_ = 0;
  float persistence_ = 0;
  BandValues smoothed_{}, least_now_, least_before_;
  float block_seconds_ = 0;
  float level_db_ = 0;
  float floor_db_ = 0;
  float voiced_ = 0;
};

}  // namespace dualmic::faults
