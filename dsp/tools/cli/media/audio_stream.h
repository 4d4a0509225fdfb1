#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

// Adds --source, for open_live_source().
void add_source_option(CommandLine& line, std::string& description);
// Adds --track, for SoundFile.
void add_track_option(CommandLine& line, int& track);

// Samples, a block at a time. Everything here throws Error with the name and the cause.
class AudioStream {
public:
  virtual ~AudioStream() = default;

  const std::string& name() const { return name_; }
  int rate() const { return rate_; }
  int channels() const { return channels_; }
  // What the file says of its length, or 0.
  virtual double expected_seconds() const { return 0; }
  double seconds_read() const { return static_cast<double>(frames_read_) / rate_; }

  // Interleaved, and valid until the next call. Empty at the end.
  std::span<const float> next();

protected:
  explicit AudioStream(std::string name) : name_(std::move(name)) {}

  // Refuses a rate outside the elements' range.
  void set_format(int rate, int channels);
  std::size_t frames_read() const { return frames_read_; }

private:
  // Leaves the block empty at the end.
  virtual void read(std::vector<float>& block) = 0;

  std::string name_;
  int rate_ = 0;
  int channels_ = 0;
  std::size_t frames_read_ = 0;
  std::vector<float> block_;
};

}  // namespace dualmic::tool
