#include "tools/cli/media/clock_repair.h"

#include <algorithm>
#include <set>

namespace dualmic::tool {
namespace {

// A shorter gap is lost reception, and keeps its length.
constexpr std::int64_t longest_gap = 10L * AV_TIME_BASE;
// The tracks of a multiplex are less than this far apart, in time and in packets.
constexpr std::int64_t longest_lead = 3L * AV_TIME_BASE;
constexpr std::size_t longest_look_ahead = 1000;

}  // namespace

bool ClockRepair::is_timed(const AVPacket& packet) const {
  return packet.dts != AV_NOPTS_VALUE && av::is_steady(*file_.streams[packet.stream_index]);
}

std::int64_t ClockRepair::in_microseconds(const AVPacket& packet, std::int64_t ticks) const {
  return av_rescale_q(ticks, file_.streams[packet.stream_index]->time_base, av::microseconds);
}

bool ClockRepair::jumps(const Tracks& tracks, const AVPacket& packet, std::int64_t shift) const {
  const std::int64_t time = in_microseconds(packet, packet.dts) + shift;
  return time < tracks.at(packet.stream_index).next - av::longest_overlap ||
         std::ranges::all_of(
             tracks, [time](const auto& track) { return time > track.second.next + longest_gap; });
}

void ClockRepair::advance(Tracks& tracks, const AVPacket& packet) const {
  Track& track = tracks.at(packet.stream_index);
  track.next = in_microseconds(packet, packet.dts + std::max<std::int64_t>(packet.duration, 1)) + track.shift;
}

bool ClockRepair::look_ahead() {
  av::Owned<AVPacket> packet = av::new_packet();
  if (!demux_(*packet)) {
    return false;
  }
  waiting_.push_back(std::move(packet));
  return true;
}

// The tracks of the old clip end at different times, and those of the new one start at different times.
std::int64_t ClockRepair::shift_that_closes_jump() {
  Tracks tracks = tracks_;
  std::set<int> jumped;
  std::int64_t shift = INT64_MIN;
  for (std::size_t i = 0;
       i < longest_look_ahead && jumped.size() < tracks.size() && (i < waiting_.size() || look_ahead());
       ++i) {
    const AVPacket& packet = *waiting_[i];
    if (!is_timed(packet) || !tracks.contains(packet.stream_index) || jumped.contains(packet.stream_index)) {
      continue;
    }
    if (const Track& track = tracks.at(packet.stream_index); jumps(tracks, packet, track.shift)) {
      shift = std::max(shift, track.next - in_microseconds(packet, packet.dts));
      jumped.insert(packet.stream_index);
    } else {
      advance(tracks, packet);
    }
  }
  // Where a track goes steadily on, the clock has not jumped, and the others only have bad stamps.
  const bool gone_on = std::ranges::any_of(tracks, [&](const auto& track) {
    return !jumped.contains(track.first) && track.second.next > tracks_.at(track.first).next + longest_lead;
  });
  return gone_on ? latest_shift_ : shift;
}

bool ClockRepair::read(AVPacket& packet) {
  if (waiting_.empty() && !look_ahead()) {
    return false;
  }
  AVPacket& next = *waiting_.front();
  std::int64_t shift = latest_shift_;
  after_jump_ = false;
  if (is_timed(next)) {
    const auto [entry, is_new] = tracks_.try_emplace(next.stream_index, Track{.shift = latest_shift_});
    Track& track = entry->second;
    if (!is_new && track.shift != latest_shift_) {
      // Another track has jumped. This one has too, once the new shift brings it nearer to where it is due.
      const std::int64_t wanted = track.next - in_microseconds(next, next.dts);
      after_jump_ = std::abs(wanted - latest_shift_) < std::abs(wanted - track.shift);
    } else if (!is_new && jumps(tracks_, next, track.shift)) {
      latest_shift_ = shift_that_closes_jump();
      after_jump_ = true;
    }
    shift = track.shift = after_jump_ ? latest_shift_ : track.shift;
    advance(tracks_, next);
  }
  av::shift_times(next, shift, file_.streams[next.stream_index]->time_base);
  av_packet_move_ref(&packet, &next);
  waiting_.pop_front();
  return true;
}

}  // namespace dualmic::tool
