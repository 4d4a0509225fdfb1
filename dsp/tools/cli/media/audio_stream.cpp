#include "tools/cli/media/audio_stream.h"

#include "core/framing.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/sound_decoder.h"

namespace dualmic::tool {
namespace {

// Times that are off by less than this are taken for the jitter of a container's clock.
constexpr std::int64_t tolerated_microseconds = 40'000;
// But where they have been this exact, a jump by whole packets means that those were lost.
constexpr std::int64_t exact_microseconds = 1'500;
constexpr int exact_packets = 3;
constexpr std::int64_t longest_block = 1 << 16;

class SoundFile final : public AudioStream {
public:
  SoundFile(const std::string& path, int track) : AudioStream(path), decoder_(path, track) {
    set_format(decoder_.rate(), decoder_.channels());
  }

  double expected_seconds() const override { return decoder_.expected_seconds(); }

private:
  void read(std::vector<float>& block) override {
    for (block.clear(); block.empty() && decoder_.frames() > 0;) {
      const std::int64_t late =
          av_rescale(decoder_.time(), rate(), AV_TIME_BASE) - static_cast<std::int64_t>(frames_read());
      correcting_ = late != 0 &&
                    (correcting_ || std::abs(late) > frames_in(tolerated_microseconds) || lost_packets(late));
      if (correcting_ && late > 0) {
        block.resize(std::min(late, longest_block) * channels());
        return;
      }
      const std::int64_t overlap = correcting_ ? std::min<std::int64_t>(-late, decoder_.frames()) : 0;
      correcting_ = overlap == decoder_.frames();
      const std::int64_t left = correcting_ || overlap > 0 ? 0 : late;
      const bool exact =
          std::abs(left - late_) <= frames_in(exact_microseconds) && decoder_.frames() == packet_frames_;
      exact_count_ = exact ? std::min(exact_count_ + 1, exact_packets) : 0;
      late_ = left;
      packet_frames_ = decoder_.frames();
      block.assign(decoder_.block().begin() + overlap * channels(), decoder_.block().end());
      decoder_.advance();
    }
  }

  std::int64_t frames_in(std::int64_t microseconds) const {
    return av_rescale(microseconds, rate(), AV_TIME_BASE);
  }

  bool lost_packets(std::int64_t late) const {
    const std::int64_t margin = frames_in(exact_microseconds);
    const std::int64_t jump = late - late_ + margin;
    return exact_count_ == exact_packets && packet_frames_ > 4 * margin && jump >= packet_frames_ &&
           jump % packet_frames_ <= 2 * margin;
  }

  SoundDecoder decoder_;
  bool correcting_ = false;
  std::int64_t late_ = 0;  // of the previous packet, in frames
  int packet_frames_ = 0;
  int exact_count_ = 0;
};

}  // namespace

void add_source_option(CommandLine& line, std::string& description) {
  line.add(
      {"source", "ELEMENT", "Record from a GStreamer source, such as pulsesrc or 'alsasrc device=hw:1'", 's'},
      description);
}

void add_track_option(CommandLine& line, int& track) {
  line.add({"track", "NUMBER", "Which of the sound tracks, counted from 0"}, track, {0, 999});
}

void AudioStream::set_format(int rate, int channels) {
  if (rate < lowest_rate || rate > highest_rate) {
    throw Error(formatted("%s: its sample rate, %d Hz, is not from %d to %d Hz", name_.c_str(), rate,
                          lowest_rate, highest_rate));
  }
  rate_ = rate;
  channels_ = channels;
}

std::span<const float> AudioStream::next() {
  read(block_);
  frames_read_ += block_.size() / channels_;
  return block_;
}

std::unique_ptr<AudioStream> open_sound_file(const std::string& path, int track) {
  return std::make_unique<SoundFile>(path, track);
}

}  // namespace dualmic::tool
