// What a whole recording says about the device that made it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "faults/fault.h"
#include "settings/settings.h"

namespace dualmic::offline {

struct Finding {
  faults::Fault fault;
  double start;    // seconds into the recording
  double seconds;  // for which it was present
};

struct Diagnosis {
  double seconds = 0;
  bool silent = true;
  bool rejected_samples = false;  // NaN, Inf or absurd magnitudes
  std::vector<Finding> findings;  // what the recommended element would warn of, the longest first

  // Of the loudest sounds, which are taken to be the talker.
  double level_difference_db = 0;  // channel 1 over channel 0
  std::optional<double> delay;     // seconds by which channel 1 lags; none without a common source
  bool inverted = false;
  // From the coherence of reverberation and ambient noise; none if there is too little of them.
  std::optional<double> spacing;  // metres

  // The element and the properties to use, such as "primary-channel=1".
  Method method = Method::mvdr;
  std::vector<std::string> properties;
};

// Takes two channels of a recording piece by piece, in constant memory.
class Examination {
public:
  // Throws Error for a rate out of range.
  explicit Examination(int rate);
  ~Examination();
  Examination(const Examination&) = delete;
  Examination& operator=(const Examination&) = delete;

  void add(std::span<const float> interleaved);
  Diagnosis diagnosis() const;

private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace dualmic::offline
