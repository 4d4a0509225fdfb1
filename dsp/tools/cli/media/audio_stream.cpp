#include "tools/cli/media/audio_stream.h"

#include "core/framing.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/sound_decoder.h"

namespace dualmic::tool {
namespace {

// Times that are off by less than this are taken for the jitter of a container's clock.
constexpr std::int64_t tolerated_microseconds = 40'000;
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
      correcting_ = late != 0 && (correcting_ ||
                                  std::abs(late) > av_rescale(tolerated_microseconds, rate(), AV_TIME_BASE));
      if (correcting_ && late > 0) {
        block.resize(std::min(late, longest_block) * channels());
        return;
      }
      const std::int64_t overlap = correcting_ ? std::min<std::int64_t>(-late, decoder_.frames()) : 0;
      correcting_ = overlap == decoder_.frames();
      block.resize(static_cast<std::size_t>(decoder_.frames()) * channels());
      decoder_.take(block.data());
      block.erase(block.begin(), block.begin() + overlap * channels());
    }
  }

  SoundDecoder decoder_;
  bool correcting_ = false;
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
