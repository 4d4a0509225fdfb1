#pragma once

#include <cstdint>
#include <deque>

#include "tools/cli/media/input_file.h"

namespace dualmic::tool {

// The packets of one sound track. A few whose stamps stray from those on both sides are put back in line, or
// all later sound would move with them.
class TrackReader {
public:
  struct Packet {
    av::Owned<AVPacket> data;  // null at the end
    bool after_jump;           // as in InputFile
  };

  TrackReader(InputFile& file, const AVStream& track) : file_(file), track_(track) {}

  Packet next();

private:
  bool look_ahead();
  void restamp_strays();

  InputFile& file_;
  const AVStream& track_;
  std::deque<Packet> waiting_;
  std::int64_t due_ = AV_NOPTS_VALUE;
};

}  // namespace dualmic::tool
