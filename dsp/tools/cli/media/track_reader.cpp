#include "tools/cli/media/track_reader.h"

namespace dualmic::tool {
namespace {

constexpr std::int64_t stray_microseconds = 40'000;
constexpr std::size_t most_strays = 32;

}  // namespace

bool TrackReader::look_ahead() {
  for (av::Owned<AVPacket> packet = av::new_packet(); file_.read(*packet); av_packet_unref(packet.get())) {
    if (packet->stream_index == track_.index && packet->size > 0) {
      waiting_.push_back({std::move(packet), file_.after_jump()});
      return true;
    }
  }
  return false;
}

void TrackReader::restamp_strays() {
  const std::int64_t margin = av_rescale_q(stray_microseconds, av::microseconds, track_.time_base);
  std::int64_t due = due_;
  for (std::size_t count = 0; count < most_strays && (count < waiting_.size() || look_ahead()); ++count) {
    const AVPacket& packet = *waiting_[count].data;
    if (packet.pts == AV_NOPTS_VALUE || packet.duration <= 0) {
      return;
    }
    if (std::abs(packet.pts - due) <= margin) {
      for (std::size_t i = 0; i < count; ++i) {
        AVPacket& stray = *waiting_[i].data;
        stray.pts = stray.dts = due_;
        due_ += stray.duration;
      }
      return;
    }
    due += packet.duration;
  }
}

TrackReader::Packet TrackReader::next() {
  if (waiting_.empty() && !look_ahead()) {
    return {};
  }
  if (due_ != AV_NOPTS_VALUE) {
    restamp_strays();
  }
  Packet packet = std::move(waiting_.front());
  waiting_.pop_front();
  due_ = packet.data->pts != AV_NOPTS_VALUE ? packet.data->pts + packet.data->duration : AV_NOPTS_VALUE;
  return packet;
}

}  // namespace dualmic::tool
