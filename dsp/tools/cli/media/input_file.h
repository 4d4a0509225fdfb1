#pragma once

#include <string>

#include "core/error.h"
#include "tools/cli/media/libav.h"

namespace dualmic::tool {

// The file is readable, but has nothing to enhance.
class NoSound : public Error {
public:
  using Error::Error;
};

// A demuxer on one file, which may open no other. Everything here throws Error with the file and the cause.
class InputFile {
public:
  explicit InputFile(const std::string& path);

  AVFormatContext& operator*() const { return *tracks_; }
  AVFormatContext* operator->() const { return tracks_.get(); }
  // `number` is counted among the sound tracks.
  AVStream& sound_track(int number) const;
  // Returns false at the end.
  bool read(AVPacket& packet);
  // Whether the bytes have run out before the container's end, as far as is known so far.
  bool cut_short() const { return cut_short_; }

private:
  struct CloseBytes {
    void operator()(AVIOContext* bytes) const { avio_close(bytes); }
  };

  bool outgrew_wav_header();

  std::string path_;
  std::unique_ptr<AVIOContext, CloseBytes> bytes_;
  av::Owned<AVFormatContext> tracks_;
  bool cut_short_ = false;
};

}  // namespace dualmic::tool
