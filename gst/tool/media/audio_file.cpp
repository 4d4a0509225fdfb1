#include "tool/media/audio_file.h"

#include <gst/app/gstappsrc.h>
#include <gst/audio/audio.h>

#include <algorithm>
#include <cmath>

#include "tool/cli/progress.h"
#include "tool/cli/text.h"
#include "tool/media/pipeline.h"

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

offline::Stereo read_stereo(const std::string& path, const ChannelPair& pair, int rate) {
  AudioStream stream = AudioStream::from_file(path, 0, resampling_to(rate));
  return {stream.rate(), gather_all(stream, pair.among(stream.channels(), path))};
}

MonoRecording read_mono(const std::string& path, int rate) {
  AudioStream stream = AudioStream::from_file(path, 0, resampling_to(rate));
  return {stream.rate(), gather_all(stream, std::array{0})};
}

offline::Stereo record(AudioStream& stream, const ChannelPair& pair, double seconds) {
  const auto frames = static_cast<std::size_t>(seconds * stream.rate());
  return {stream.rate(), gather(stream, pair.among(stream.channels(), stream.name()), frames, "Listening")};
}

void write_wav(const OutputFile& file, std::span<const float> interleaved, int channels, int rate) {
  Pipeline pipeline(file.path());
  GstElement* source = pipeline.add("appsrc");
  GstElement* encoder = pipeline.add("wavenc");
  GstAudioInfo info;
  gst_audio_info_set_format(&info, GST_AUDIO_FORMAT_F32, rate, channels, nullptr);
  const gst::Owned<GstCaps> caps(gst_audio_info_to_caps(&info));
  g_object_set(source, "caps", caps.get(), "format", GST_FORMAT_TIME, nullptr);
  link(source, encoder);
  link(encoder, pipeline.add_file_sink(file));
  pipeline.play();

  auto* data = const_cast<float*>(interleaved.data());  // NOLINT(*-const-cast): the buffer is read-only
  const std::size_t size = interleaved.size_bytes();
  gst_app_src_push_buffer(
      GST_APP_SRC(source),
      size > 0 ? gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, data, size, 0, size, nullptr, nullptr)
               : gst_buffer_new());
  gst_app_src_end_of_stream(GST_APP_SRC(source));
  pipeline.wait(GST_CLOCK_TIME_NONE);
}

}  // namespace dualmic::tool
