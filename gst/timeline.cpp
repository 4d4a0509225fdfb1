#include "timeline.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "metas.h"

namespace dualmic::gst {
namespace {

constexpr GstClockTimeDiff jitter_tolerance = 40 * GST_MSECOND;
// Two times this close differ only in how they were rounded.
constexpr GstClockTimeDiff rounding_tolerance = 2;

bool further_apart(GstClockTime first, GstClockTime second, GstClockTimeDiff limit) {
  return std::abs(static_cast<GstClockTimeDiff>(second - first)) > limit;
}

}  // namespace

void Timeline::set_rate(int rate) {
  restart_at(input_time());
  rate_ = rate;
}

void Timeline::restart_at(GstClockTime time) {
  time_ = {frames_in_, time};
  offset_ = {};
}

GstClockTime Timeline::duration(std::uint64_t frames) const {
  return frames / rate_ * GST_SECOND + (frames % rate_ * GST_SECOND + rate_ / 2) / rate_;
}

GstClockTime Timeline::time_at(const Anchor& anchor, std::uint64_t frame) const {
  return GST_CLOCK_TIME_IS_VALID(anchor.value) ? anchor.value + duration(frame - anchor.frame)
                                               : GST_CLOCK_TIME_NONE;
}

GstClockTime Timeline::input_time(std::uint64_t frames_before_end) const {
  return time_at(time_, frames_in_ - frames_before_end);
}

bool Timeline::breaks_run(const GstBuffer* input) const {
  return GST_BUFFER_IS_DISCONT(input) ||
         (GST_BUFFER_PTS_IS_VALID(input) && GST_CLOCK_TIME_IS_VALID(time_.value) &&
          further_apart(input_time(), GST_BUFFER_PTS(input), jitter_tolerance));
}

void Timeline::add_input(GstBuffer* input, std::uint64_t frames) {
  if (GST_BUFFER_PTS_IS_VALID(input)) {
    time_ = {frames_in_, GST_BUFFER_PTS(input)};
  }
  if (GST_BUFFER_OFFSET_IS_VALID(input)) {
    offset_ = {frames_in_, GST_BUFFER_OFFSET(input)};
  }
  if (frames_out_ == frames_in_) {
    inputs_.clear();
  }
  inputs_.push_back({frames_in_, time_, offset_, save_metas(input)});
  frames_in_ += frames;
}

void Timeline::stamp_output(GstBuffer* output, std::uint64_t frames) {
  const std::uint64_t first = frames_out_;
  frames_out_ += frames;

  const Input& source = inputs_.front();
  GstClockTime time = time_at(source.time, first);
  if (GST_CLOCK_TIME_IS_VALID(time)) {
    time = last_output_time_ = std::max(time, last_output_time_);
  }
  GST_BUFFER_PTS(output) = time;
  GST_BUFFER_DURATION(output) = duration(frames);
  if (source.offset.value != GST_BUFFER_OFFSET_NONE) {
    GST_BUFFER_OFFSET(output) = source.offset.value + first - source.offset.frame;
    GST_BUFFER_OFFSET_END(output) = GST_BUFFER_OFFSET(output) + frames;
  }
  if (!std::exchange(run_has_output_, true)) {
    GST_BUFFER_FLAG_SET(output, GST_BUFFER_FLAG_DISCONT);
  }
  if (source.metas) {
    copy_reference_times(source.metas.get(), output, duration(first - source.first_frame));
  }

  for (;; inputs_.pop_front()) {
    const Input& input = inputs_.front();
    if (input.metas && input.first_frame >= first && input.first_frame < frames_out_) {
      copy_other_metas(input.metas.get(), output);
    }
    if (inputs_.size() == 1 || inputs_[1].first_frame > frames_out_) {
      break;
    }
  }

  // A stream without gaps stays one to the nanosecond.
  const GstClockTime next = time_at(inputs_.front().time, frames_out_);
  if (GST_CLOCK_TIME_IS_VALID(time) &&
      !further_apart(time + GST_BUFFER_DURATION(output), next, rounding_tolerance)) {
    GST_BUFFER_DURATION(output) = next - time;
  }
}

void Timeline::end_run() {
  frames_out_ = frames_in_;
  last_output_time_ = 0;
  run_has_output_ = false;
}

}  // namespace dualmic::gst
