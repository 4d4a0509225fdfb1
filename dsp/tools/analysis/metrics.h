// Measures of speech quality. Signals must be aligned; where lengths differ, the shorter one counts.
#pragma once

#include <span>

#include "tools/analysis/audio.h"

namespace dualmic::offline {

// The sum of squares.
double energy(std::span<const float> signal);

// Scale-invariant signal-to-distortion ratio, of signals that may come in pieces.
class SiSdr {
public:
  void add(std::span<const float> reference, std::span<const float> signal);
  // Within +-200. Throws Error for a silent reference.
  double db() const;

private:
  double reference_ = 0, shared_ = 0, signal_ = 0;  // energies
};

double si_sdr(std::span<const float> reference, std::span<const float> signal);

// STOI resamples to this first.
inline constexpr int stoi_rate = 10000;

// Short-time objective intelligibility (Taal, Hendriks, Heusdens and Jensen, 2011); 1 is perfect. Throws
// Error if the reference holds less than 0.4 s of sound.
double stoi(std::span<const float> reference, std::span<const float> signal, int rate);

// The two parts of one channel.
struct Components {
  Mono speech;
  Mono noise;
};

// What a filter did. Voice segments are the stretches of 30 ms in which the speech that went in is no more
// than 20 dB below its mean power.
struct ComponentChange {
  double segmental_snr_gain;  // dB, the mean over voice segments
  double speech_distortion;   // the error's energy in percent of the speech's, the mean over voice segments
  double snr_gain;            // dB, over the whole signal
  double speech_gain;         // dB, over the whole signal
};

// Takes the signals in pieces.
class ComponentMeter {
public:
  explicit ComponentMeter(int rate);

  // All four have one length.
  void add(const Components& before, const Components& after);
  // Throws Error if there is no voice segment.
  ComponentChange change() const;

private:
  struct Energies {
    void add(const Energies& more);
    ComponentChange change() const;

    double speech, noise, speech_after, noise_after, speech_error;
  };

  std::size_t segment_frames_;
  std::size_t frames_ = 0;
  std::vector<Energies> segments_;
};

}  // namespace dualmic::offline
