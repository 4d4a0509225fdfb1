// Measurements of how the two channels relate below 4 kHz, which every sample rate has.
#pragma once

#include <array>

#include "core/covariance.h"
#include "core/framing.h"

namespace dualmic::faults {

inline constexpr std::array band_edges_hz{60.0, 250.0, 600.0, 1200.0, 2300.0, 3900.0};
inline constexpr int band_count = band_edges_hz.size() - 1;

struct Band {
  float excess_db(int channel) const { return level_db[channel] - level_db[1 - channel]; }

  std::array<float, 2> level_db{};   // mean power of a bin in the latest block
  std::array<float, 2> change_db{};  // since the block before
  float correlation = 0;             // of the waveforms in the latest block, from -1 to 1
  float small_delay = 0;  // of channel 1 in the latest block, in seconds; right while the phase is small
  float coherence = 0;    // magnitude-squared, over the last few blocks, weighted by power
  bool audible = false;   // loud enough, beside recent speech, to matter
};

// The strongest arrival, from the cross-correlation of the whitened channels.
struct Arrival {
  float lead(int channel) const { return channel == 0 ? delay : -delay; }

  float delay = 0;     // seconds by which channel 1 lags
  float strength = 0;  // 1 for a lone source with no echo; negative if the polarities differ
  float opposite = 0;  // the size of the largest peak of the other sign
};

// How the phase over a range of frequencies differs from the arrival's.
struct BassArrival {
  float extra_delay;
  float coherence;  // magnitude
};

class Comparison {
public:
  explicit Comparison(const Framing& framing);

  float block_seconds() const { return block_seconds_; }
  // The evidence that one block gives, towards a verdict that should take this long. Negative is against.
  float within(float seconds) const { return block_seconds_ / seconds; }
  // True if this frame ended a block, which renews the measurements.
  bool add(const std::array<Spectrum, 2>& spectra);

  const std::array<Band, band_count>& bands() const { return bands_; }
  const Arrival& arrival() const { return arrival_; }
  BassArrival bass_arrival(float from_hz, float to_hz) const;

private:
  static constexpr int lags = max_lanes;  // on each side of zero

  void measure_bands();
  void find_arrival();
  void find_distant_arrival();

  std::array<int, band_count + 1> edges_;
  int bins_;
  float bin_hz_;
  int frames_per_block_;
  float block_seconds_;
  int frames_ = 0;
  bool started_ = false;
  float loudest_db_;
  Bins first_power_, second_power_, in_phase_, quadrature_;  // of the latest block
  Bins weight_, weighted_coherence_;
  CovarianceBins block_, recent_;
  ComplexBins coherence_;
  ComplexBins steering_;  // for each bin, its phase at each lag
  std::array<Band, band_count> bands_;
  Arrival arrival_;
};

}  // namespace dualmic::faults
