#pragma once

#include <optional>

#include "engine/enhancer.h"
#include "stft/delay_finder.h"

namespace dualmic::meter {

// Where the dominant sound comes from.
struct Bearing {
  // "front", "rear" or "side". Needs the degrees.
  const char* side() const;

  double delay;                   // seconds; positive if the primary microphone hears it first
  std::optional<double> degrees;  // 0 along the axis on the primary's side; needs the spacing
};

inline constexpr double lowest_snr = -30;
inline constexpr double highest_snr = 60;

// The defaults are those of digital silence.
struct Reading {
  double speech_presence = 0;  // from 0 to 1
  double snr = lowest_snr;     // dB, at the primary microphone
  double attenuation = 0;      // dB, from the primary microphone to the output
  std::optional<Bearing> bearing;
};

// Sums up what an Enhancer hears and does. Only the constructor allocates.
class Meter : public FrameObserver {
public:
  explicit Meter(const Framing& framing);

  void update(const Settings& settings);
  void observe(const Frame& frame, const OutputFilters& filters, const Bins& presence) override;
  // Of the frames since the last reading.
  Reading take();

private:
  void track_noise(float level, float speaking);

  int bins_;
  float noise_step_;
  int primary_ = 0;
  double spacing_ = 0;
  float log_noise_ = 50;  // above any sound, until the first frame replaces it
  float noise_weight_ = 0;
  DelayFinder delay_finder_;
  struct Sums {
    int frames = 0;
    double presence = 0;
    double input = 0;
    double noise = 0;
    double output = 0;
  } sums_;
};

}  // namespace dualmic::meter
