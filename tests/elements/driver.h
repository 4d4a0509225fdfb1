// One element in a GstHarness, fed with floats, and a record of all that comes out of it.
#pragma once

#include <gst/audio/audio.h>
#include <gst/check/gstharness.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/enhancer.h"
#include "owned.h"
#include "suite.h"

namespace dualmic::test {

using gst::Owned;
using Samples = std::vector<float>;

struct Format {
  std::string caps() const;

  const char* samples = GST_AUDIO_NE(F32);
  int rate = 16000;
  bool planar = false;
  const char* extra_fields = "";
  int channels = 2;
};

class Driver {
public:
  // `properties` are as in gst-launch. The element starts, and gets caps and a segment.
  explicit Driver(Method method, const std::string& properties = "", const Format& format = {},
                  const char* downstream = "audio/x-raw");
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  GstElement* element() const { return harness_->element; }
  GstHarness* harness() const { return harness_; }
  void set(const char* property, const char* value) const;
  void set_format(const Format& format);

  // Stamped with `clock`, which it advances.
  GstBuffer* buffer(std::span<const float> interleaved);
  GstFlowReturn push(GstBuffer* buffer) const { return gst_harness_push(harness_, buffer); }
  // These two expect success.
  void feed(std::span<const float> stereo, std::size_t frames_per_buffer = 160);
  void send(GstEvent* event) const;
  void send_segment(GstClockTime start = 0, double rate = 1) const;
  void flush() const;
  // Feeds, drains, and returns all the output so far.
  const Samples& run(std::span<const float> stereo, std::size_t frames_per_buffer = 160);

  GstClockTime latency() const { return gst_harness_query_latency(harness_); }
  // In frames.
  std::size_t delay() const { return GST_CLOCK_TIME_TO_FRAMES(latency(), format_.rate); }
  std::size_t frames_out() const {
    return outputs.empty() ? 0 : outputs.back().start + outputs.back().frames;
  }
  // Those of this type since the last call. Others are dropped.
  std::vector<Owned<GstMessage>> messages(GstMessageType type) const;

  struct Output {
    Owned<GstBuffer> buffer;
    std::size_t start;  // the frames before it
    std::size_t frames;
  };
  std::vector<Output> outputs;
  Samples samples;
  GstAudioInfo output_format{};
  // The latest event to come out, and the frames that had come out before it.
  GstEventType last_event = GST_EVENT_UNKNOWN;
  std::size_t frames_before_last_event = 0;

  GstClockTime clock = 0;
  // Plays the part of downstream.
  std::function<GstFlowReturn()> on_output = [] { return GST_FLOW_OK; };

private:
  static GstPadProbeReturn record(GstPad* pad, GstPadProbeInfo* info, gpointer driver);

  Format format_;
  Owned<GstBus> bus_;
  GstHarness* harness_;
};

Owned<GstElement> make_element(Method method, const std::string& properties = "");
// The ends of a parameter's range, or all its choices.
std::vector<double> extremes(const Parameter& parameter);
std::string as_text(double value);
// The message of an error or a warning.
std::string text_of(GstMessage* message);
// A field of an element message.
double number_in(const Owned<GstMessage>& message, const char* field);

// Bursts of a voice-like sound from the primary's side, over noise that both microphones hear.
Samples voice_in_noise(std::size_t frames, int rate = 16000, int seed = 1);
Samples channel_of(std::span<const float> interleaved, int channel, int channels = 2);
Samples joined(std::initializer_list<Samples> parts);
float largest_difference(std::span<const float> first, std::span<const float> second);

// What the library makes of one run, in mono.
Samples enhanced(Enhancer& enhancer, std::span<const float> stereo);

}  // namespace dualmic::test
