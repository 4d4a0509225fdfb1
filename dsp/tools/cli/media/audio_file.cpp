#include "tools/cli/media/audio_file.h"

#include <algorithm>
#include <cmath>

#include "tools/analysis/resample.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/sound_file.h"

namespace dualmic::tool {
namespace {

// Up to `frames` frames of some of the channels.
std::vector<float> gather(AudioStream& stream, std::span<const int> channels, std::size_t frames,
                          const char* activity) {
  const auto stated = static_cast<std::size_t>(stream.expected_seconds() * stream.rate());
  const std::size_t expected = channels.size() * (stated > 0 ? std::min(stated + 1, frames) : frames);
  std::vector<float> samples;
  samples.reserve(stated > 0 ? expected : 0);
  Progress progress(activity);
  while (samples.size() < frames * channels.size()) {
    const std::span<const float> block = stream.next();
    if (block.empty()) {
      break;
    }
    pick_channels(block, stream.channels(), channels, frames - samples.size() / channels.size(), samples);
    progress.update(static_cast<double>(samples.size()) / static_cast<double>(expected));
  }
  return samples;
}

std::vector<float> gather_all(AudioStream& stream, std::span<const int> channels) {
  const double most_seconds = static_cast<double>(most_frames_in_memory) / stream.rate();
  const auto refuse = [&] {
    throw Error(formatted("%s: it is longer than the %.0f minutes that can be held at %d Hz",
                          stream.name().c_str(), most_seconds / 60, stream.rate()));
  };
  if (stream.expected_seconds() > most_seconds) {
    refuse();
  }
  std::vector<float> samples = gather(stream, channels, most_frames_in_memory + 1, "Reading");
  if (samples.size() > most_frames_in_memory * channels.size()) {
    refuse();
  }
  if (!std::ranges::all_of(samples, [](float sample) { return std::isfinite(sample); })) {
    throw Error(stream.name() + ": some of its samples are not finite numbers");
  }
  return samples;
}

}  // namespace

offline::Stereo read_stereo(const std::string& path, const ChannelChoice& pair, int rate) {
  SoundFile stream(path);
  offline::Stereo sound{stream.rate(), gather_all(stream, pair.among(stream.channels(), path))};
  if (rate != 0 && rate != sound.rate) {
    sound = offline::resample(sound, rate);
  }
  return sound;
}

MonoRecording read_mono(const std::string& path, int rate) {
  SoundFile stream(path);
  MonoRecording sound{stream.rate(), gather_all(stream, std::array{0})};
  if (rate != 0 && rate != sound.rate) {
    sound = {rate, offline::resample(sound.samples, sound.rate, rate)};
  }
  return sound;
}

offline::Stereo record(AudioStream& stream, const ChannelChoice& pair, double seconds) {
  const auto frames = static_cast<std::size_t>(seconds * stream.rate());
  return {stream.rate(), gather(stream, pair.among(stream.channels(), stream.name()), frames, "Listening")};
}

void write_wav(const OutputFile& file, std::span<const float> interleaved, int channels, int rate) {
  const std::string failure = file.path() + ": cannot be written";
  const auto wav = av::create("wav", av::url_of(file.temporary_path()), failure);
  AVCodecParameters& format = *av::new_track(*wav).codecpar;
  format.codec_type = AVMEDIA_TYPE_AUDIO;
  format.codec_id = AV_CODEC_ID_PCM_F32LE;
  format.sample_rate = rate;
  av_channel_layout_default(&format.ch_layout, channels);
  av::checked(avformat_write_header(wav.get(), nullptr), failure);

  const std::size_t block = 4096UL * channels;
  const auto packet = av::new_packet();
  for (std::size_t done = 0; done < interleaved.size(); done += block) {
    const auto part = interleaved.subspan(done, std::min(block, interleaved.size() - done));
    packet->data = reinterpret_cast<std::uint8_t*>(const_cast<float*>(part.data()));
    packet->size = static_cast<int>(part.size_bytes());
    packet->pts = packet->dts = static_cast<std::int64_t>(done / channels);
    packet->duration = std::ssize(part) / channels;
    av::checked(av_write_frame(wav.get(), packet.get()), failure);
  }
  av::finish(*wav, failure);
}

}  // namespace dualmic::tool
