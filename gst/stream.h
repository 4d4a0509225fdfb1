#pragma once

#include <string>
#include <vector>

#include "element.h"
#include "engine/enhancer.h"
#include "engine/warnings.h"
#include "reporter.h"
#include "samples.h"
#include "timeline.h"

namespace dualmic::gst {

// What flows through an element between its start and its stop. Only the streaming thread uses it.
class Stream {
public:
  // Throws Error if the profile cannot be loaded.
  explicit Stream(Element* element);

  void set_format(const GstAudioInfo& input, int output_channels);
  GstClockTime latency() const;

  // Leaves `output` alone while the delay is filling. Throws Error for a malformed buffer.
  GstFlowReturn process(GstBuffer* input, GstBuffer** output);
  // Drains or forgets, as the event calls for.
  void before_event(GstEvent* event);

private:
  Owned<GstBuffer> enhance(const InputSamples& input);
  Owned<GstBuffer> pass_primary(const InputSamples& input);
  Owned<GstBuffer> allocate(std::size_t frames) const;
  GstFlowReturn drain();
  void forget();
  void start_enhancer();
  void take_options();
  void follow_controllers(GstClockTime time);
  void warn_of_bad_input();

  Element* element_;
  Profile profile_;
  GstAudioInfo format_{};
  int output_channels_ = 1;
  std::unique_ptr<SampleConverter> converter_;
  std::unique_ptr<Enhancer> enhancer_;
  std::unique_ptr<Reporter> reporter_;
  std::vector<float> input_, output_;
  Timeline timeline_;
  GstSegment segment_{};
  std::string stream_id_;
  Warnings warnings_;
};

}  // namespace dualmic::gst
