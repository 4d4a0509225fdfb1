#pragma once

#include "engine/voice_probe.h"
#include "faults/monitor.h"

namespace dualmic {

// The fault monitor, with the network to tell it which channel carries a voice.
class FaultWatch {
public:
  explicit FaultWatch(const Framing& framing)
      : monitor(framing), probes_{VoiceProbe(framing), VoiceProbe(framing)} {}

  void observe(const Frame& frame) {
    std::optional<std::array<float, 2>> voiced;
    if (frame.complete && monitor.needs_voices()) {
      voiced = {probes_[0].listen(frame.spectra[0]), probes_[1].listen(frame.spectra[1])};
    }
    monitor.observe(frame, voiced);
  }

  faults::Monitor monitor;

private:
  std::array<VoiceProbe, 2> probes_;
};

}  // namespace dualmic
