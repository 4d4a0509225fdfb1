#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/cli/media/track_reader.h"

namespace dualmic::tool {

// One sound track of a file as interleaved floats, with the rate and the channels that it starts with.
// It throws Error with the file and the cause.
class SoundDecoder {
public:
  SoundDecoder(const std::string& path, int track);

  InputFile& file() { return file_; }
  const AVStream& track() const { return track_; }
  int rate() const { return rate_; }
  int channels() const { return channels_; }
  // What the file says of its length, or 0.
  double expected_seconds() const;
  // When the first sample plays, in microseconds of the file's time. What only primes the codec is not
  // counted.
  std::int64_t start() const { return start_; }

  // The current block, which is empty at the end, and when it plays, in microseconds after start().
  const std::vector<float>& block() const { return block_; }
  int frames() const { return static_cast<int>(block_.size()) / channels_; }
  std::int64_t time() const { return time_; }
  // Whether it starts another clip, so that its time is exact however little it is off.
  bool after_join() const { return after_join_; }
  void advance();

private:
  void decode();
  void feed_decoder();
  void pass_over_damage(int result);
  void convert();
  std::int64_t stated_length() const;
  void report_losses(std::int64_t end) const;
  void follow_time(std::int64_t expected);
  int checked(int result) const { return av::checked(result, failure_); }

  std::string failure_;
  InputFile file_;
  AVStream& track_;
  TrackReader packets_{file_, track_};
  unsigned first_tracks_ = file_->nb_streams;
  av::Owned<AVCodecContext> decoder_;
  av::Owned<SwrContext> converter_;
  av::Owned<AVFrame> frame_ = av::new_frame();
  std::vector<float> block_;
  int rate_ = 0, channels_ = 0;
  av::SoundFormat converted_from_{};
  std::int64_t start_ = 0, origin_ = 0, time_ = 0;
  int failures_ = 0;  // of packets, since the last block
  bool after_join_ = false;
  bool damaged_ = false;
};

}  // namespace dualmic::tool
