#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/frame/command_line.h"

using GstElement = struct _GstElement;

namespace dualmic::tool {

class Pipeline;

// Adds --source, for AudioStream::from_source().
void add_source_option(CommandLine& line, std::string& description);
// Adds --track, for AudioStream::from_file().
void add_track_option(CommandLine& line, int& track);

// The samples of a file's sound track, or of a live source, a block at a time. Everything here throws Error
// with the name and the cause.
class AudioStream {
public:
  // Adds elements after the given one, which gives this many channels, and returns the last of them.
  using Filter = std::function<GstElement*(Pipeline&, GstElement*, int channels)>;

  // `track` is counted among the sound tracks.
  static AudioStream from_file(const std::string& path, int track = 0, const Filter& filter = {});
  // Elements in gst-launch's syntax: "pulsesrc", or "alsasrc device=hw:1".
  static AudioStream from_source(const std::string& description);
  AudioStream(AudioStream&&) noexcept;
  ~AudioStream();

  const std::string& name() const;
  int rate() const { return rate_; }
  int channels() const { return channels_; }
  // What the file says of its length, or 0.
  double expected_seconds() const;
  double seconds_read() const { return static_cast<double>(frames_) / rate_; }

  // Interleaved, and valid until the next call. Empty at the end.
  std::span<const float> next();

private:
  struct Parts;
  explicit AudioStream(std::unique_ptr<Parts> parts);
  bool pull();

  std::unique_ptr<Parts> parts_;
  int rate_ = 0;
  int channels_ = 0;
  std::size_t frames_ = 0;
  std::vector<float> block_;
  bool block_is_unread_ = false;
};

// Nothing for a rate of 0.
AudioStream::Filter resampling_to(int rate);

}  // namespace dualmic::tool
