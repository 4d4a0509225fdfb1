#include "tools/cli/media/sound_decoder.h"

#include <span>
#include <utility>

#include "tools/cli/frame/text.h"
#include "tools/cli/media/completeness.h"

namespace dualmic::tool {
namespace {

// Times that jump further than this were restarted, as where recordings have been joined end to end.
constexpr std::int64_t longest_overlap = AV_TIME_BASE / 2;
constexpr std::int64_t longest_broadcast_gap = 10L * AV_TIME_BASE;

}  // namespace

av::Owned<AVFormatContext> open_tracks(const std::string& path) {
  av::silence_log();
  require_whole_file(path);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "max_size", "32768", 0);  // of a WAV file's packets
  AVFormatContext* file = nullptr;
  const int result = avformat_open_input(&file, av::url_of(path).c_str(), nullptr, &options);
  av_dict_free(&options);
  if (result < 0) {
    throw Error(path + ": it is not an audio or video file, or its header is damaged or was never finished");
  }
  av::Owned<AVFormatContext> owner(file);
  file->flags |= AVFMT_FLAG_GENPTS;
  av::checked(avformat_find_stream_info(file, nullptr), path + ": its tracks cannot be read");
  return owner;
}

AVStream& sound_track(const AVFormatContext& file, int number, const std::string& path) {
  int count = 0;
  for (AVStream* track : std::span(file.streams, file.nb_streams)) {
    if (track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && count++ == number) {
      return *track;
    }
  }
  throw Error(path + ": it has no sound" +
              (count > 0 ? formatted(" track %d; the last is %d", number, count - 1) : ""));
}

SoundDecoder::SoundDecoder(std::string path, int track)
    : path_(std::move(path)),
      failure_(path_ + ": its sound cannot be decoded"),
      file_(open_tracks(path_)),
      track_(sound_track(*file_, track, path_)) {
  for (AVStream* other : std::span(file_->streams, file_->nb_streams)) {
    other->discard = other == &track_ ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  const AVCodec* codec = avcodec_find_decoder(track_.codecpar->codec_id);
  if (codec == nullptr) {
    throw Error(
        formatted("%s: there is no decoder for its sound (%s); the package libavcodec-extra has the most",
                  path_.c_str(), av::format_name(*track_.codecpar).c_str()));
  }
  decoder_.reset(avcodec_alloc_context3(codec));
  checked(avcodec_parameters_to_context(decoder_.get(), track_.codecpar));
  decoder_->pkt_timebase = track_.time_base;
  checked(avcodec_open2(decoder_.get(), codec, nullptr));

  decode();
  if (frames() == 0) {
    throw Error(damaged_ ? failure_ : path_ + ": it has no sound");
  }
  rate_ = frame_->sample_rate;
  channels_ = frame_->ch_layout.nb_channels;
  sample_format_ = frame_->format;
  if (frame_->pts != AV_NOPTS_VALUE) {
    start_ = origin_ = av_rescale_q(frame_->pts, track_.time_base, av::microseconds);
  }
  AVChannelLayout unnamed{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels_};
  SwrContext* converter = nullptr;
  checked(swr_alloc_set_opts2(&converter, &unnamed, AV_SAMPLE_FMT_FLT, rate_, &unnamed,
                              static_cast<AVSampleFormat>(sample_format_), rate_, 0, nullptr));
  converter_.reset(converter);
  checked(swr_init(converter));
}

double SoundDecoder::expected_seconds() const {
  return file_->duration > 0 ? static_cast<double>(file_->duration) / AV_TIME_BASE : 0;
}

void SoundDecoder::feed_decoder() {
  const int result = av_read_frame(file_.get(), packet_.get());
  if (result == AVERROR_EOF) {
    avcodec_send_packet(decoder_.get(), nullptr);
    return;
  }
  checked(result);
  if (packet_->stream_index == track_.index && packet_->size > 0) {
    damaged_ |= avcodec_send_packet(decoder_.get(), packet_.get()) < 0;
  }
  av_packet_unref(packet_.get());
}

// A damaged packet is passed over, and leaves a gap in the times.
void SoundDecoder::decode() {
  for (;;) {
    const int result = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (result == AVERROR_EOF || (result == 0 && frames() > 0)) {
      return;
    }
    if (result == AVERROR(EAGAIN)) {
      feed_decoder();
    } else {
      damaged_ |= result < 0;
    }
  }
}

void SoundDecoder::follow_time(std::int64_t expected) {
  time_ = expected;
  if (frame_->pts == AV_NOPTS_VALUE) {
    return;
  }
  const std::int64_t jump =
      av_rescale_q(frame_->pts, track_.time_base, av::microseconds) - origin_ - expected;
  const bool restarted =
      jump < -longest_overlap || (jump > longest_broadcast_gap && av::has_broadcast_clock(*file_));
  (restarted ? origin_ : time_) += jump;
}

void SoundDecoder::take(float* interleaved) {
  auto* bytes = reinterpret_cast<std::uint8_t*>(interleaved);
  checked(swr_convert(converter_.get(), &bytes, frames(),
                      const_cast<const std::uint8_t**>(frame_->extended_data), frames()));
  const std::int64_t end = time_ + av_rescale(frames(), AV_TIME_BASE, rate_);
  decode();
  if (frames() > 0) {
    if (frame_->sample_rate != rate_ || frame_->ch_layout.nb_channels != channels_ ||
        frame_->format != sample_format_) {
      throw Error(path_ + ": the format of its sound changes part of the way through");
    }
    follow_time(end);
    return;
  }
  // FLAC states its length in samples, where other containers state theirs in bytes.
  const bool exact = std::string_view(file_->iformat->name) == "flac";
  if (exact && end + 1000 < file_->duration) {
    fail_as_truncated(path_);
  }
  if (damaged_) {
    tell(path_ + ": parts of its sound are damaged, and were passed over");
  }
}

}  // namespace dualmic::tool
