#include "tools/cli/media/audio_stream.h"

#include "core/framing.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {

void add_source_option(CommandLine& line, std::string& description) {
  line.add(
      {"source", "ELEMENT", "Record from a GStreamer source, such as pulsesrc or 'alsasrc device=hw:1'", 's'},
      description);
}

void add_track_option(CommandLine& line, int& track) {
  line.add({"track", "NUMBER", "Which of the sound tracks, counted from 0"}, track, {0, 999});
}

void AudioStream::set_format(int rate, int channels) {
  if (rate < lowest_rate || rate > highest_rate) {
    throw Error(formatted("%s: its sample rate, %d Hz, is not from %d to %d Hz", name_.c_str(), rate,
                          lowest_rate, highest_rate));
  }
  rate_ = rate;
  channels_ = channels;
}

std::span<const float> AudioStream::next() {
  read(block_);
  frames_read_ += block_.size() / channels_;
  return block_;
}

}  // namespace dualmic::tool
