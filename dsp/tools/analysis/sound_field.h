// The geometry of a device, from the long-term coherence of what it has heard.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "core/bins.h"
#include "core/framing.h"

namespace dualmic::offline {

// As in Diagnosis.
struct FieldEstimate {
  double level_difference_db = 0;  // in the bass and middle, where most of speech is
  double tilt_db = 0;              // the same difference in the treble, less that in the bass
  std::optional<double> delay;
  bool inverted = false;
  std::optional<double> spacing;
};

class SoundField {
public:
  explicit SoundField(const Framing& framing);

  void add(const std::array<Spectrum, 2>& spectra);
  FieldEstimate estimate() const;

private:
  struct Sums {
    void add(Complex y1, Complex y2, double weight);
    std::complex<double> coherence() const;

    double first = 0;
    double second = 0;
    std::complex<double> cross;
  };

  double hz(std::size_t bin) const { return bin_hz_ * static_cast<double>(bin); }
  double level_difference_db(const std::vector<Sums>& sums, double from_hz, double to_hz) const;
  double find_delay(float polarity) const;
  double correlation_at(double delay) const;
  std::optional<double> fit_spacing(double delay, double polarity) const;

  Framing framing_;
  double bin_hz_;
  std::size_t first_bin_;
  std::vector<double> recent_power_;
  std::vector<Sums> onsets_;  // mostly the direct sound of the talker
  std::vector<Sums> decays_;  // mostly reverberation and ambient noise
};

}  // namespace dualmic::offline
