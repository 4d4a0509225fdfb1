#pragma once

#include <cstdint>
#include <deque>

#include "owned.h"

namespace dualmic::gst {

// Gives each output buffer the time, offset and metas of the input that it was made from. It counts frames
// and never sees samples.
class Timeline {
public:
  // Only between runs.
  void set_rate(int rate);
  // The time at which the next input is expected, or none. Only between runs.
  void restart_at(GstClockTime time);

  // Whether this input must begin a new run: it is marked DISCONT, or is far from where the last one ended.
  bool breaks_run(const GstBuffer* input) const;
  void add_input(GstBuffer* input, std::uint64_t frames);
  // For the oldest frames that have not been output yet.
  void stamp_output(GstBuffer* output, std::uint64_t frames);
  // Lets the next output be earlier than the last, as it is in reverse playback.
  void allow_backwards() { last_output_time_ = 0; }
  // Once everything has been output, or is to be discarded.
  void end_run();

  // The time of the input this many frames before its end, which must be within the newest buffer.
  GstClockTime input_time(std::uint64_t frames_before_end = 0) const;
  GstClockTime duration(std::uint64_t frames) const;

private:
  // A known value, and the frame that has it. Counting from there keeps rounding errors from adding up.
  struct Anchor {
    std::uint64_t frame = 0;
    std::uint64_t value = GST_CLOCK_TIME_NONE;  // which is also GST_BUFFER_OFFSET_NONE
  };
  struct Input {
    std::uint64_t first_frame;
    Anchor time;
    Anchor offset;
    Owned<GstBuffer> metas;  // may be null
  };

  GstClockTime time_at(const Anchor& anchor, std::uint64_t frame) const;

  int rate_ = 1;
  std::deque<Input> inputs_;  // the first one holds the next frame to be output
  Anchor time_, offset_;      // the newest known
  std::uint64_t frames_in_ = 0;
  std::uint64_t frames_out_ = 0;
  GstClockTime last_output_time_ = 0;
  bool run_has_output_ = false;
};

}  // namespace dualmic::gst
