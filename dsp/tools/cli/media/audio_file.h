// Whole recordings, from any audio or video file and to WAV. Everything here throws Error with the file and
// the cause.
#pragma once

#include <span>
#include <string>

#include "tools/analysis/audio.h"
#include "tools/cli/frame/output_file.h"
#include "tools/cli/media/audio_stream.h"
#include "tools/cli/media/channel_choice.h"

namespace dualmic::tool {

// A longer file is refused. This is an hour at 48 kHz, and takes 1.4 GB in stereo.
inline constexpr std::size_t most_frames_in_memory = 3600UL * 48000;

struct MonoRecording {
  int rate = 0;
  offline::Mono samples;
};

// A `rate` other than 0 resamples. A rate outside the elements' range is refused.
offline::Stereo read_stereo(const std::string& path, const ChannelChoice& pair = {}, int rate = 0);
// The first channel, of however many.
MonoRecording read_mono(const std::string& path, int rate = 0);
// The next `seconds` of a stream, or what is left of it.
offline::Stereo record(AudioStream& stream, const ChannelChoice& pair, double seconds);

// As 32-bit float WAV. The caller commits the file.
void write_wav(const OutputFile& file, std::span<const float> interleaved, int channels, int rate);
inline void write_wav(const OutputFile& file, const offline::Stereo& audio) {
  write_wav(file, audio.samples, 2, audio.rate);
}

}  // namespace dualmic::tool
