#include "tools/cli/media/sound_decoder.h"

#include <span>
#include <utility>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

// Times that jump further than this were restarted, as where recordings have been joined end to end.
constexpr std::int64_t longest_overlap = AV_TIME_BASE / 2;
constexpr std::int64_t longest_broadcast_gap = 10L * AV_TIME_BASE;
// A stated length may include a codec's priming and padding.
constexpr std::int64_t length_tolerance = AV_TIME_BASE / 3;

}  // namespace

SoundDecoder::SoundDecoder(std::string path, int track)
    : path_(std::move(path)),
      failure_(path_ + ": its sound cannot be decoded"),
      file_(path_),
      track_(file_.sound_track(track)) {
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
  if (frame_->nb_samples == 0) {
    throw Error(skipping_ ? failure_ : path_ + ": it has no sound");
  }
  rate_ = frame_->sample_rate;
  channels_ = frame_->ch_layout.nb_channels;
  if (frame_->pts != AV_NOPTS_VALUE) {
    start_ = origin_ = av_rescale_q(frame_->pts, track_.time_base, av::microseconds);
  }
  convert();
}

// Joined recordings and broadcasts change their format part of the way through.
void SoundDecoder::convert() {
  const std::array format{frame_->sample_rate, frame_->ch_layout.nb_channels, frame_->format};
  if (std::exchange(converted_from_, format) != format) {
    AVChannelLayout from{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = frame_->ch_layout.nb_channels};
    AVChannelLayout to{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels_};
    SwrContext* converter = nullptr;
    checked(swr_alloc_set_opts2(&converter, &to, AV_SAMPLE_FMT_FLT, rate_, &from,
                                static_cast<AVSampleFormat>(frame_->format), frame_->sample_rate, 0,
                                nullptr));
    converter_.reset(converter);
    // Microphones are never mixed. One alone goes to every channel.
    std::vector<double> matrix(static_cast<std::size_t>(channels_) * from.nb_channels);
    for (int channel = 0; channel < channels_; ++channel) {
      matrix[channel * from.nb_channels + channel % from.nb_channels] = 1;
    }
    if (from.nb_channels != channels_) {
      checked(swr_set_matrix(converter, matrix.data(), from.nb_channels));
    }
    checked(swr_init(converter));
  }
  // A resampler holds a few samples back, so this block starts that much earlier.
  time_ -= swr_get_delay(converter_.get(), AV_TIME_BASE);
  const int room = swr_get_out_samples(converter_.get(), frame_->nb_samples);
  block_.resize(static_cast<std::size_t>(room) * channels_);
  auto* bytes = reinterpret_cast<std::uint8_t*>(block_.data());
  const int count =
      checked(swr_convert(converter_.get(), &bytes, room,
                          const_cast<const std::uint8_t**>(frame_->extended_data), frame_->nb_samples));
  block_.resize(static_cast<std::size_t>(std::max(count, 1)) * channels_);
}

double SoundDecoder::expected_seconds() const {
  return file_->duration > 0 ? static_cast<double>(file_->duration) / AV_TIME_BASE : 0;
}

void SoundDecoder::feed_decoder() {
  if (!file_.read(*packet_)) {
    avcodec_send_packet(decoder_.get(), nullptr);
    return;
  }
  if (packet_->stream_index == track_.index && packet_->size > 0) {
    skipping_ |= avcodec_send_packet(decoder_.get(), packet_.get()) < 0;
  }
  av_packet_unref(packet_.get());
}

// A damaged packet is passed over, and leaves a gap in the times.
void SoundDecoder::decode() {
  for (;;) {
    const int result = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (result == AVERROR_EOF || (result == 0 && frame_->nb_samples > 0)) {
      return;
    }
    if (result == AVERROR(EAGAIN)) {
      feed_decoder();
    } else {
      skipping_ |= result < 0;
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

void SoundDecoder::advance() {
  const std::int64_t end = time_ + av_rescale(frames(), AV_TIME_BASE, rate_);
  decode();
  if (frame_->nb_samples == 0) {
    block_.clear();
    report_losses(end);
    return;
  }
  // What fails after the last block is a tag or a torn end, not damage.
  damaged_ |= std::exchange(skipping_, false);
  follow_time(end);
  convert();
}

void SoundDecoder::report_losses(std::int64_t end) const {
  std::int64_t stated = file_->nb_streams == 1 ? file_->duration : 0;
  if (track_.duration > 0) {
    stated = av_rescale_q(track_.duration, track_.time_base, av::microseconds);
  }
  // Some containers count the time before the first sample in.
  const bool exact = file_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
  if (file_.cut_short() || (exact && std::max<std::int64_t>(origin_, 0) + end + length_tolerance < stated)) {
    tell(formatted("%s: it was cut short; all %.1f s that are there were used", path_.c_str(),
                   static_cast<double>(end) / AV_TIME_BASE));
  }
  if (damaged_) {
    tell(path_ + ": parts of its sound are damaged, and were passed over");
  }
}

}  // namespace dualmic::tool
