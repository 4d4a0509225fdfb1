// Ten seconds of audio for something to process, and the CPU time that this takes.
#pragma once

#include <compare>
#include <ctime>
#include <string>
#include <vector>

#include "owned.h"

namespace dualmic::bench {

enum class Signal { speech, silence, near_silence };
enum class Subject { pipeline, library, ladspa, transforms };

struct Workload {
  auto operator<=>(const Workload&) const = default;

  std::string caps() const;
  // Stamped, and each with memory of its own.
  std::vector<gst::Owned<GstBuffer>> buffers() const;
  // Of one run, for each second of audio. Throws Error if the pipeline fails.
  double cpu_seconds() const;

  std::string element;  // with its properties, as in gst-launch
  int rate = 16000;
  int channels = 2;
  std::string format = "S16LE";
  int buffer_frames = rate / 100;
  Signal signal = Signal::speech;
  Subject subject = Subject::pipeline;
  std::string changing;  // a real property that gets a new value for every buffer
};

double seconds_on(clockid_t clock);

}  // namespace dualmic::bench
