#pragma once

#include <array>
#include <vector>

#include "core/framing.h"
#include "mask/evidence.h"

namespace dualmic::learned {

// 40 bands of 31.25 Hz, which resolve the harmonics of a voice, then 24 that widen up to 8 kHz.
inline constexpr int band_count = 64;
using Row = std::array<float, band_count>;

// Means over a band's bins. If the first two are computed alike, GCC stops vectorising the stores as a group.
struct alignas(32) BandPowers {
  float leak;  // leak |Y1|^2
  float output, blocked, reference;
  float expected;  // |rtf Y1|^2
  float cross_re;  // B conj(rtf Y1)
  float cross_im;
  float spatial;  // the spatial probability times |Y1|^2
};
using Powers = std::array<BandPowers, band_count>;

// What the network says about a band; as in Gains.
struct alignas(16) BandGains {
  float talker, beam_share, voice, gain;
};

// From the bins of any framing to the network's bands, and back.
class Bands {
public:
  struct Range {
    int first, end;
    float weight;  // one over the number of bins
  };

  explicit Bands(const Framing& framing);

  // The bins below 8 kHz.
  int covered_bins() const { return covered_; }
  Range range(int band) const { return ranges_[band]; }

  void measure(const Evidence& evidence, Powers& powers);
  // Interpolates. The bins above 8 kHz are left for TopOctave to fill in afterwards.
  void spread(const std::array<BandGains, band_count>& bands, Gains& gains);

private:
  struct Between {
    int below;
    float share;
  };

  int covered_;
  std::array<Range, band_count> ranges_{};
  std::vector<Between> between_;
  std::vector<BandPowers> bin_powers_;
  std::vector<BandGains> bin_gains_;
};

}  // namespace dualmic::learned
