#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/cli/container/file_type.h"
#include "tools/cli/container/sound_encoder.h"
#include "tools/cli/media/sound_decoder.h"

namespace dualmic::tool {

// Writes a copy of a file in which one sound track is replaced. Everything here throws Error.
class Remuxer {
public:
  struct Destination {
    std::string name;  // for messages
    std::string url;
    const FileType& type;
    int channels;
    bool allow_loss;  // of what the input's container held and the output's cannot
  };

  // The track that `source` decodes is the one to be replaced.
  Remuxer(SoundDecoder& source, const Destination& destination);
  Remuxer(const Remuxer&) = delete;
  Remuxer& operator=(const Remuxer&) = delete;

  // The new sound, without gaps, from where the old sound began.
  void write(std::span<const float> interleaved) { encoder_->encode(interleaved); }
  void finish();

private:
  void add_sound(const AVStream& old_sound, int rate, const Destination& destination);
  void add_other_track(const AVStream& track, const Destination& destination);
  void start_avi_tracks(int rate, int channels);
  void write_sound(AVPacket& packet);
  void copy_until(std::int64_t time);
  void write_packet(AVPacket& packet, AVRational time_base, std::int64_t shift, const AVStream& track);

  std::string cannot_write_;
  // The other tracks are read apart from the sound, so that memory stays small however they are interleaved.
  std::optional<InputFile> second_reader_;
  InputFile& input_;
  bool same_type_;
  av::Owned<AVFormatContext> output_;
  av::Owned<AVPacket> packet_ = av::new_packet();
  std::optional<SoundEncoder> encoder_;
  AVStream* new_sound_ = nullptr;
  std::vector<AVStream*> copies_;  // by the input's index; null for a track that is not copied
  // In microseconds of the input's time.
  std::int64_t origin_ = 0;
  std::int64_t sound_start_ = 0;
  std::int64_t copied_until_ = INT64_MAX;  // stays so while there is nothing left to copy
};

}  // namespace dualmic::tool
