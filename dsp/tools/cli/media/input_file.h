#pragma once

#include <optional>
#include <string>

#include "core/error.h"
#include "tools/cli/media/clock_repair.h"

namespace dualmic::tool {

// In place of a file's name: the standard input, or output.
inline constexpr std::string_view standard_stream = "-";

// The file is readable, but has nothing to enhance.
class NoSound : public Error {
public:
  using Error::Error;
};

// A demuxer on one file, which may open no other. Everything here throws Error with the file and the cause.
class InputFile {
public:
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::string& path() const { return path_; }
  AVFormatContext& operator*() const { return *tracks_; }
  AVFormatContext* operator->() const { return tracks_.get(); }
  // `number` is counted among the sound tracks.
  AVStream& sound_track(int number) const;
  // Returns false at the end. Jumps of a broadcast clock have been closed.
  bool read(AVPacket& packet) { return clock_ ? clock_->read(packet) : demux(packet); }
  // Whether the latest packet was its track's first after such a jump.
  bool after_jump() const { return clock_ && clock_->after_jump(); }
  // Whether the bytes have run out before the container's end, as far as is known so far.
  bool cut_short() const { return cut_short_; }
  // Whether bytes that made no sense have been passed over.
  bool damaged() const { return damaged_; }

private:
  void open_bytes();
  bool demux(AVPacket& packet);

  std::string path_;
  av::Owned<AVIOContext> bytes_;
  av::Owned<AVFormatContext> tracks_;
  std::optional<ClockRepair> clock_;
  bool damaged_ = false;
  bool cut_short_ = false;
};

}  // namespace dualmic::tool
