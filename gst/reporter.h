#pragma once

#include <cstdint>

#include "element.h"
#include "engine/meter.h"

namespace dualmic::gst {

// Posts an element message for each interval of input. It exists only while messages are wanted.
class Reporter {
public:
  // Both must outlast it.
  Reporter(Element* element, Enhancer& enhancer);
  ~Reporter() { enhancer_.set_observer(nullptr); }
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;

  void update(const Settings& settings, GstClockTime interval);
  std::uint64_t frames_until_report() const;
  // After the enhancer has taken at most frames_until_report() frames, which begin at `time`.
  void advance(std::uint64_t frames, GstClockTime time, const GstSegment& segment);
  // Posts whatever has not been reported, however short.
  void report(const GstSegment& segment);

private:
  Element* element_;
  Enhancer& enhancer_;
  meter::Meter meter_;
  std::uint64_t interval_frames_ = 1;
  std::uint64_t frames_ = 0;
  GstClockTime start_ = GST_CLOCK_TIME_NONE;
};

}  // namespace dualmic::gst
