#pragma once

#include <cstdint>
#include <string>

#include "tools/cli/media/libav.h"

namespace dualmic::tool {

// These throw Error with the file and the cause, as SoundDecoder does.
av::Owned<AVFormatContext> open_tracks(const std::string& path);
// `number` is counted among the sound tracks.
AVStream& sound_track(const AVFormatContext& file, int number, const std::string& path);

// One sound track of a file as interleaved floats, with its channels as they are.
class SoundDecoder {
public:
  SoundDecoder(std::string path, int track);

  int rate() const { return rate_; }
  int channels() const { return channels_; }
  // What the file says of its length, or 0.
  double expected_seconds() const;
  // When the first sample plays, in microseconds of the file's time. What only primes the codec is not
  // counted.
  std::int64_t start() const { return start_; }

  // The current block: its length (0 at the end), and when it plays, in microseconds after start().
  int frames() const { return frame_->nb_samples; }
  std::int64_t time() const { return time_; }
  // Writes the current block and goes on to the next.
  void take(float* interleaved);

private:
  void decode();
  void feed_decoder();
  void follow_time(std::int64_t expected);
  int checked(int result) const { return av::checked(result, failure_); }

  std::string path_, failure_;
  av::Owned<AVFormatContext> file_;
  AVStream& track_;
  av::Owned<AVCodecContext> decoder_;
  av::Owned<SwrContext> converter_;
  av::Owned<AVPacket> packet_{av_packet_alloc()};
  av::Owned<AVFrame> frame_{av_frame_alloc()};
  int rate_ = 0, channels_ = 0, sample_format_ = 0;
  std::int64_t start_ = 0, origin_ = 0, time_ = 0;
  bool damaged_ = false;
};

}  // namespace dualmic::tool
