#pragma once

#include <optional>
#include <vector>

#include "tools/cli/container/file_type.h"
#include "tools/cli/container/sound_encoder.h"
#include "tools/cli/frame/output_file.h"
#include "tools/cli/media/input_file.h"

namespace dualmic::tool {

// Writes a copy of a file in which one sound track is replaced. Everything here throws Error.
class Remuxer {
public:
  struct Replacement {
    int track;  // counted among the sound tracks
    int rate;
    int channels;
    bool allow_loss;  // of what the input's container held and the output's cannot
  };

  Remuxer(std::string input, const OutputFile& output, Replacement replacement);
  Remuxer(const Remuxer&) = delete;
  Remuxer& operator=(const Remuxer&) = delete;

  // The new sound, without gaps, from where the old sound began.
  void write(std::span<const float> interleaved) { encoder_->encode(interleaved); }
  void finish();

private:
  void add_sound(const FileType& type, Replacement replacement);
  void add_other_track(AVStream& track, const FileType& type, bool allow_loss);
  void write_sound(AVPacket& packet);
  void copy_until(std::int64_t time);
  void write_packet(AVPacket& packet, AVRational time_base, std::int64_t shift, const AVStream& track);

  std::string input_path_, output_path_;
  std::string cannot_write_;
  InputFile input_;
  av::Owned<AVFormatContext> output_;
  av::Owned<AVPacket> packet_{av_packet_alloc()};
  std::optional<SoundEncoder> encoder_;
  AVStream* old_sound_;
  AVStream* new_sound_ = nullptr;
  std::vector<AVStream*> copies_;  // by the input's index; null for a track that is not copied
  // In microseconds of the input's time.
  std::int64_t origin_ = 0;
  std::int64_t sound_start_ = 0;
  std::int64_t copied_until_ = INT64_MAX;
};

}  // namespace dualmic::tool
