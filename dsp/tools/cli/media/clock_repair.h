#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>

#include "tools/cli/media/libav.h"

namespace dualmic::tool {

// A broadcast clock starts again where clips have been joined, or an encoder restarted. This closes each such
// jump by the same amount in every track, so that they stay in step and none overlaps itself.
class ClockRepair {
public:
  // `demux` gives the file's next packet, or returns false at the end.
  ClockRepair(const AVFormatContext& file, std::function<bool(AVPacket&)> demux)
      : file_(file), demux_(std::move(demux)) {}

  // As `demux`, with the times repaired.
  bool read(AVPacket& packet);
  // Whether the latest packet was its track's first after a jump.
  bool after_jump() const { return after_jump_; }

private:
  // In microseconds.
  struct Track {
    std::int64_t shift;
    std::int64_t next;  // the repaired time at which its next packet is due
  };
  using Tracks = std::map<int, Track>;

  bool is_timed(const AVPacket& packet) const;
  std::int64_t in_microseconds(const AVPacket& packet, std::int64_t ticks) const;
  bool jumps(const Tracks& tracks, const AVPacket& packet, std::int64_t shift) const;
  void advance(Tracks& tracks, const AVPacket& packet) const;
  bool look_ahead();
  std::int64_t shift_that_closes_jump();

  const AVFormatContext& file_;
  std::function<bool(AVPacket&)> demux_;
  std::deque<av::Owned<AVPacket>> waiting_;
  Tracks tracks_;
  std::int64_t latest_shift_ = 0;
  bool after_jump_ = false;
};

}  // namespace dualmic::tool
