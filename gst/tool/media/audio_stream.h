#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tool/cli/command_line.h"

namespace dualmic::tool {

// Adds --source, for AudioStream::from_source().
void add_source_option(CommandLine& line, std::string& description);

// The samples of a file's first sound track, or of a live source, a block at a time. Everything here throws
// Error with the name and the cause.
class AudioStream {
public:
  // A `rate` other than 0 resamples.
  static AudioStream from_file(const std::string& path, int rate = 0);
  // Elements in gst-launch's syntax: "pulsesrc", or "alsasrc device=hw:1".
  static AudioStream from_source(const std::string& description);
  AudioStream(AudioStream&&) noexcept;
  ~AudioStream();

  const std::string& name() const;
  int rate() const { return rate_; }
  int channels() const { return channels_; }
  // What the file says of its length, or 0.
  double expected_seconds() const;

  // Interleaved, and valid until the next call. Empty at the end.
  std::span<const float> next();

private:
  struct Parts;
  explicit AudioStream(std::unique_ptr<Parts> parts);
  bool pull();

  std::unique_ptr<Parts> parts_;
  int rate_ = 0;
  int channels_ = 0;
  std::vector<float> block_;
  bool block_is_unread_ = false;
};

}  // namespace dualmic::tool
