// What is known about a device. Everything is indexed in Hz, so one profile serves every sample rate.
#pragma once

#include <complex>
#include <string>
#include <utility>
#include <vector>

namespace dualmic {

// The covariance of the real and imaginary parts of an RTF.
struct RtfCovariance {
  double real = 0;
  double cross = 0;
  double imaginary = 0;

  double trace() const { return real + imaginary; }
};

// Eqs. 16-19 of the eKF paper at one frequency, for the RTF from the primary microphone to the secondary.
struct RtfStatistics {
  double hz = 0;
  std::complex<double> mean;
  RtfCovariance between;  // utterances, eq. 18
  RtfCovariance within;   // an utterance, eq. 19

  // The share of the talker's power that a channel blocked with the mean lets through.
  double leak() const { return between.trace() + within.trace(); }
};

// In order of rising frequency.
using RtfPrior = std::vector<RtfStatistics>;

// Interpolates. Above its last frequency a prior keeps its level and its delay, and grows less certain.
RtfStatistics statistics_at(const RtfPrior& prior, double hz);

// Complex responses to a source at each angle, delays included. 0 degrees is the front.
struct Directivity {
  std::vector<double> hz;       // rising
  std::vector<double> degrees;  // rising, from 0 to below 360
  // Indexed by frequency * degrees.size() + angle.
  std::vector<std::complex<double>> front_microphone, rear_microphone;

  bool empty() const { return hz.empty(); }
};

// Any part may be empty.
struct Profile {
  std::string description;
  RtfPrior talker;       // the front one, for a back-to-back device
  RtfPrior rear_talker;  // its reference is the secondary microphone: X1 / X2
  Directivity directivity;
  double spacing = 0;  // that a built-in profile was modelled with; a file has mic-spacing in its tuning
  // Parameter names and values. Each replaces that parameter's default.
  std::vector<std::pair<std::string, double>> tuning;
};

}  // namespace dualmic
