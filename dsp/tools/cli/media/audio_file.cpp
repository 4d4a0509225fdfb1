#include "tools/cli/media/audio_file.h"

#include <algorithm>
#include <cmath>

#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

constexpr std::size_t block_frames = 1 << 14;

}  // namespace

PieceReader::PieceReader(const std::string& path, const std::optional<ChannelChoice>& pair, int rate)
    : file_(path), rate_(rate != 0 ? rate : file_.rate()) {
  const std::array indices = pair ? pair->among(file_.channels(), path) : std::array{0, 0};
  for (const int index : std::span(indices).first(pair ? 2 : 1)) {
    channels_.push_back({index, offline::Resampler(file_.rate(), rate_)});
  }
}

void PieceReader::read_block() {
  const std::span<const float> block = file_.next();
  ended_ = block.empty();
  for (Channel& channel : channels_) {
    offline::Mono samples;
    pick_channels(block, file_.channels(), std::array{channel.index}, block.size(), samples);
    if (!std::ranges::all_of(samples, [](float sample) { return std::isfinite(sample); })) {
      throw Error(file_.name() + ": some of its samples are not finite numbers");
    }
    channel.resampler.add(samples, channel.ready);
    if (ended_) {
      channel.resampler.finish(channel.ready);
    }
  }
}

std::vector<float> PieceReader::next(std::size_t frames) {
  while (!ended_ && channels_[0].ready.size() < frames) {
    read_block();
  }
  frames = std::min(frames, channels_[0].ready.size());
  std::vector<float> interleaved(frames * channels_.size());
  for (std::size_t which = 0; which < channels_.size(); ++which) {
    const offline::Mono samples = offline::take_first(channels_[which].ready, frames);
    for (std::size_t i = 0; i < frames; ++i) {
      interleaved[i * channels_.size() + which] = samples[i];
    }
  }
  return interleaved;
}

std::vector<float> PieceReader::rest() {
  const auto refuse_beyond_limit = [this](std::size_t frames) {
    if (frames > most_frames_in_memory) {
      throw Error(formatted("%s: it is longer than the %zu minutes that can be held at %d Hz",
                            file_.name().c_str(), most_frames_in_memory / rate_ / 60, rate_));
    }
  };
  refuse_beyond_limit(expected_frames());
  std::vector<float> samples;
  samples.reserve((expected_frames() + rate_) * channels_.size());
  Progress progress("Reading");
  for (auto piece = next(block_frames); !piece.empty(); piece = next(block_frames)) {
    samples.insert(samples.end(), piece.begin(), piece.end());
    refuse_beyond_limit(samples.size() / channels_.size());
    progress.update(static_cast<double>(samples.size()) / static_cast<double>(samples.capacity()));
  }
  return samples;
}

offline::Stereo read_stereo(const std::string& path, const ChannelChoice& pair, int rate) {
  PieceReader reader(path, pair, rate);
  return {reader.rate(), reader.rest()};
}

MonoRecording read_mono(const std::string& path, int rate) {
  PieceReader reader(path, std::nullopt, rate);
  return {reader.rate(), reader.rest()};
}

offline::Stereo record(AudioStream& stream, const ChannelChoice& pair, double seconds) {
  const auto frames = static_cast<std::size_t>(seconds * stream.rate());
  const std::array channels = pair.among(stream.channels(), stream.name());
  offline::Stereo sound{stream.rate()};
  Progress progress("Listening");
  while (sound.frames() < frames) {
    const std::span<const float> block = stream.next();
    if (block.empty()) {
      break;
    }
    pick_channels(block, stream.channels(), channels, frames - sound.frames(), sound.samples);
    progress.update(static_cast<double>(sound.frames()) / static_cast<double>(frames));
  }
  return sound;
}

WavWriter::WavWriter(const OutputFile& file, int channels, int rate)
    : failure_(file.path() + ": cannot be written"),
      wav_(av::create("wav", av::url_of(file.temporary_path()), failure_)),
      channels_(channels) {
  AVCodecParameters& format = *av::new_track(*wav_).codecpar;
  format.codec_type = AVMEDIA_TYPE_AUDIO;
  format.codec_id = AV_CODEC_ID_PCM_F32LE;
  format.sample_rate = rate;
  av_channel_layout_default(&format.ch_layout, channels);
  av::checked(avformat_write_header(wav_.get(), nullptr), failure_);
}

void WavWriter::write(std::span<const float> interleaved) {
  const std::size_t block = block_frames * channels_;
  const auto packet = av::new_packet();
  for (std::size_t done = 0; done < interleaved.size(); done += block) {
    const auto part = interleaved.subspan(done, std::min(block, interleaved.size() - done));
    packet->data = reinterpret_cast<std::uint8_t*>(const_cast<float*>(part.data()));
    packet->size = static_cast<int>(part.size_bytes());
    packet->pts = packet->dts = frames_;
    packet->duration = static_cast<std::int64_t>(part.size() / channels_);
    frames_ += packet->duration;
    av::checked(av_write_frame(wav_.get(), packet.get()), failure_);
  }
}

void write_wav(const OutputFile& file, std::span<const float> interleaved, int channels, int rate) {
  WavWriter writer(file, channels, rate);
  writer.write(interleaved);
  writer.finish();
}

}  // namespace dualmic::tool
