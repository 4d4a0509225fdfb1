// Recordings, from any audio or video file and to WAV. Everything here throws Error with the file and
// the cause.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "tools/analysis/resample.h"
#include "tools/cli/frame/output_file.h"
#include "tools/cli/media/channel_choice.h"
#include "tools/cli/media/sound_file.h"

namespace dualmic::tool {

// A longer file is refused. This is an hour at 48 kHz, and takes 1.4 GB in stereo.
inline constexpr std::size_t most_frames_in_memory = 3600UL * 48000;

struct MonoRecording {
  int rate = 0;
  offline::Mono samples;
};

// Some of a file's channels, in pieces of any length. A rate outside the elements' range is refused.
class PieceReader {
public:
  // A `rate` other than 0 resamples. With a `pair` it reads two channels, and otherwise the first.
  PieceReader(const std::string& path, const std::optional<ChannelChoice>& pair, int rate);

  int rate() const { return rate_; }
  // What the file says of its length, or 0.
  std::size_t expected_frames() const { return static_cast<std::size_t>(file_.expected_seconds() * rate_); }
  // Interleaved. There are fewer frames only at the end.
  std::vector<float> next(std::size_t frames);
  // All the rest, which must fit into memory.
  std::vector<float> rest();

private:
  struct Channel {
    int index;
    offline::Resampler resampler;
    offline::Mono ready;
  };

  void read_block();

  SoundFile file_;
  int rate_;
  std::vector<Channel> channels_;
  bool ended_ = false;
};

offline::Stereo read_stereo(const std::string& path, const ChannelChoice& pair = {}, int rate = 0);
// The first channel, of however many.
MonoRecording read_mono(const std::string& path, int rate = 0);
// The next `seconds` of a stream, or what is left of it.
offline::Stereo record(AudioStream& stream, const ChannelChoice& pair, double seconds);

// Writes 32-bit float WAV. The caller commits the file, after finish().
class WavWriter {
public:
  WavWriter(const OutputFile& file, int channels, int rate);

  void write(std::span<const float> interleaved);
  void finish() { av::finish(*wav_, failure_); }

private:
  std::string failure_;
  av::Owned<AVFormatContext> wav_;
  std::size_t channels_;
  std::int64_t frames_ = 0;
};

void write_wav(const OutputFile& file, std::span<const float> interleaved, int channels, int rate);
inline void write_wav(const OutputFile& file, const offline::Stereo& audio) {
  write_wav(file, audio.samples, 2, audio.rate);
}

}  // namespace dualmic::tool
