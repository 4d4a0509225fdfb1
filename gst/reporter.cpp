#include "reporter.h"

#include <gst/audio/audio.h>

#include <algorithm>

namespace dualmic::gst {
namespace {

// The same fields as in the messages of `level`.
void add_times(GstStructure* fields, GstClockTime start, GstClockTime duration, const GstSegment& segment) {
  const bool timed = segment.format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID(start);
  const GstClockTime stream_time =
      timed ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, start) : GST_CLOCK_TIME_NONE;
  const GstClockTime running_time =
      timed ? gst_segment_to_running_time(&segment, GST_FORMAT_TIME, start) : GST_CLOCK_TIME_NONE;
  const GstClockTime end =
      GST_CLOCK_TIME_IS_VALID(stream_time) ? stream_time + duration : GST_CLOCK_TIME_NONE;
  gst_structure_set(fields, "endtime", G_TYPE_UINT64, end, "timestamp", G_TYPE_UINT64, start, "stream-time",
                    G_TYPE_UINT64, stream_time, "running-time", G_TYPE_UINT64, running_time, "duration",
                    G_TYPE_UINT64, duration, nullptr);
}

void add_reading(GstStructure* fields, const meter::Reading& reading, Method method) {
  gst_structure_set(fields, "speech-presence", G_TYPE_DOUBLE, reading.speech_presence, "snr", G_TYPE_DOUBLE,
                    reading.snr, "attenuation", G_TYPE_DOUBLE, reading.attenuation, nullptr);
  if (!reading.bearing) {
    return;
  }
  const meter::Bearing& bearing = *reading.bearing;
  gst_structure_set(fields, "delay", G_TYPE_DOUBLE, bearing.delay, nullptr);
  if (bearing.degrees) {
    gst_structure_set(fields, "direction", G_TYPE_DOUBLE, *bearing.degrees, nullptr);
  }
  if (method == Method::back_to_back) {
    gst_structure_set(fields, "side", G_TYPE_STRING, bearing.side(), nullptr);
  }
}

}  // namespace

Reporter::Reporter(Element* element, Enhancer& enhancer)
    : element_(element), enhancer_(enhancer), meter_(enhancer.framing()) {
  enhancer_.set_observer(&meter_);
}

void Reporter::update(const Settings& settings, GstClockTime interval) {
  const Framing& framing = enhancer_.framing();
  meter_.update(settings);
  interval_frames_ = std::max<std::uint64_t>(GST_CLOCK_TIME_TO_FRAMES(interval, framing.rate), framing.hop);
}

std::uint64_t Reporter::frames_until_report() const {
  // The interval may just have been shortened.
  return std::max(interval_frames_, frames_ + 1) - frames_;
}

void Reporter::advance(std::uint64_t frames, GstClockTime time, const GstSegment& segment) {
  if (frames_ == 0) {
    start_ = time;
  }
  frames_ += frames;
  if (frames_ >= interval_frames_) {
    report(segment);
  }
}

void Reporter::report(const GstSegment& segment) {
  const meter::Reading reading = meter_.take();
  if (frames_ == 0) {
    return;
  }
  GstStructure* fields = gst_structure_new_empty("dualmic");
  add_times(fields, start_, GST_FRAMES_TO_CLOCK_TIME(frames_, enhancer_.framing().rate), segment);
  add_reading(fields, reading, class_of(element_).kind->method);
  frames_ = 0;
  gst_element_post_message(GST_ELEMENT(element_), gst_message_new_element(GST_OBJECT(element_), fields));
}

}  // namespace dualmic::gst
