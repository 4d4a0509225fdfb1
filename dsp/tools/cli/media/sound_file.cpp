#include "tools/cli/media/sound_file.h"

#include <utility>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

// Times that are off by less than this are taken for jitter or drift of a container's clock.
constexpr std::int64_t tolerated_microseconds = 40'000;
// But where they have been this exact, a jump by whole packets means that those were lost.
constexpr std::int64_t exact_microseconds = 1'500;
constexpr int exact_packets = 3;
constexpr std::int64_t longest_block = 1 << 16;

}  // namespace

SoundFile::SoundFile(const std::string& path, int track)
    : AudioStream(path), decoder_(path, track), drift_(decoder_.rate(), decoder_.channels()) {
  set_format(decoder_.rate(), decoder_.channels());
}

void SoundFile::read(std::vector<float>& block) {
  for (block.clear(); block.empty() && decoder_.frames() > 0;) {
    take_packet(block);
    drift_.stretch(block);
  }
  if (block.empty()) {
    drift_.flush(block);
    if (const std::int64_t dropped = std::exchange(dropped_, 0);
        dropped > frames_in(tolerated_microseconds)) {
      tell(formatted("%s: %.2f s of its sound overlap other sound by their timestamps, and were left out",
                     name().c_str(), static_cast<double>(dropped) / rate()));
    }
  }
}

// Or the silence before it.
void SoundFile::take_packet(std::vector<float>& block) {
  const std::int64_t late =
      frames_in(decoder_.time()) - static_cast<std::int64_t>(frames_read()) - drift_.held();
  correcting_ = late != 0 && (correcting_ || decoder_.after_join() ||
                              std::abs(late) > frames_in(tolerated_microseconds) || lost_packets(late));
  if (correcting_ && late > 0) {
    block.resize(std::min(late, longest_block) * channels());
    return;
  }
  const std::int64_t overlap = correcting_ ? std::min<std::int64_t>(-late, decoder_.frames()) : 0;
  correcting_ = overlap == decoder_.frames();
  const std::int64_t left = overlap > 0 ? 0 : late;
  const bool exact =
      std::abs(left - late_) <= frames_in(exact_microseconds) && decoder_.frames() == packet_frames_;
  exact_count_ = exact ? std::min(exact_count_ + 1, exact_packets) : 0;
  late_ = left;
  packet_frames_ = decoder_.frames();
  dropped_ += overlap;
  // These formats hold no stamps: the demuxer counts samples, and not always rightly.
  if ((decoder_.file()->iformat->flags & (AVFMT_NOTIMESTAMPS | AVFMT_GENERIC_INDEX)) == 0) {
    drift_.observe(left, packet_frames_);
  }
  block.assign(decoder_.block().begin() + overlap * channels(), decoder_.block().end());
  decoder_.advance();
}

std::int64_t SoundFile::frames_in(std::int64_t microseconds) const {
  return av_rescale(microseconds, rate(), AV_TIME_BASE);
}

bool SoundFile::lost_packets(std::int64_t late) const {
  const std::int64_t margin = frames_in(exact_microseconds);
  const std::int64_t jump = late - late_ + margin;
  return exact_count_ == exact_packets && packet_frames_ > 4 * margin && jump >= packet_frames_ &&
         jump % packet_frames_ <= 2 * margin;
}

}  // namespace dualmic::tool
