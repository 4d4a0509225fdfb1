#include "tools/cli/media/sound_decoder.h"

extern "C" {
#include <libavutil/parseutils.h>
}

#include <algorithm>
#include <utility>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

constexpr int torn_packets = 8;
// A stated length may include a codec's priming and padding.
constexpr std::int64_t length_tolerance = AV_TIME_BASE / 3;

}  // namespace

SoundDecoder::SoundDecoder(const std::string& path, int track)
    : failure_(path + ": its sound cannot be decoded"), file_(path), track_(file_.sound_track(track)) {
  // A broadcast clock is repaired from all the tracks.
  for (AVStream* other : av::tracks_of(*file_)) {
    other->discard = other == &track_ || av::has_broadcast_clock(*file_) ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  const AVCodec* codec = avcodec_find_decoder(track_.codecpar->codec_id);
  if (codec == nullptr) {
    throw Error(
        formatted("%s: there is no decoder for its sound (%s); the package libavcodec-extra has the most",
                  path.c_str(), av::format_name(*track_.codecpar).c_str()));
  }
  decoder_.reset(av::allocated(avcodec_alloc_context3(codec)));
  checked(avcodec_parameters_to_context(decoder_.get(), track_.codecpar));
  decoder_->pkt_timebase = track_.time_base;
  // ALAC's last frame states its own length, from which FFmpeg 9 would take CAF's padding again.
  if (codec->id == AV_CODEC_ID_ALAC && std::string_view(file_->iformat->name) == "caf") {
    decoder_->flags2 |= AV_CODEC_FLAG2_SKIP_MANUAL;
  }
  checked(avcodec_open2(decoder_.get(), codec, nullptr));

  decode();
  if (frame_->nb_samples == 0 && failures_ > 0) {
    throw Error(failure_);
  }
  if (frame_->nb_samples == 0) {
    throw NoSound(path + ": it has no sound");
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
  const av::SoundFormat format{frame_->sample_rate, frame_->ch_layout.nb_channels,
                               static_cast<AVSampleFormat>(frame_->format)};
  if (std::exchange(converted_from_, format) != format) {
    converter_ = av::converter(format, {rate_, channels_, AV_SAMPLE_FMT_FLT}, failure_);
  }
  // A resampler holds a few samples back, so this block starts that much earlier.
  time_ -= swr_get_delay(converter_.get(), AV_TIME_BASE);
  av::convert_to_floats(*converter_, const_cast<const std::uint8_t**>(frame_->extended_data),
                        frame_->nb_samples, channels_, block_, failure_);
  block_.resize(std::max<std::size_t>(block_.size(), channels_));  // an empty one would mean the end
}

double SoundDecoder::expected_seconds() const {
  return file_->duration > 0 ? static_cast<double>(file_->duration) / AV_TIME_BASE : 0;
}

void SoundDecoder::feed_decoder() {
  const TrackReader::Packet packet = packets_.next();
  after_join_ |= packet.after_jump;
  pass_over_damage(avcodec_send_packet(decoder_.get(), packet.data.get()));  // null ends the decoding
}

// A damaged packet leaves a gap in the times.
void SoundDecoder::pass_over_damage(int result) {
  if (result == AVERROR(ENOMEM)) {
    throw std::bad_alloc();
  }
  failures_ += result < 0 ? 1 : 0;
}

void SoundDecoder::decode() {
  for (;;) {
    const int result = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (result == AVERROR_EOF || (result == 0 && frame_->nb_samples > 0)) {
      return;
    }
    if (result == AVERROR(EAGAIN)) {
      feed_decoder();
    } else {
      pass_over_damage(result);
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
  (jump < -av::longest_overlap ? origin_ : time_) += jump;
}

void SoundDecoder::advance() {
  const std::int64_t end = time_ + av_rescale(frames(), AV_TIME_BASE, rate_);
  after_join_ = false;
  decode();
  // A few that fail after the last block are a tag or a torn end, not damage.
  damaged_ |= std::exchange(failures_, 0) > (frame_->nb_samples == 0 ? torn_packets : 0);
  if (frame_->nb_samples == 0) {
    block_.clear();
    report_losses(end);
    return;
  }
  follow_time(end);
  convert();
}

// In microseconds, or 0.
std::int64_t SoundDecoder::stated_length() const {
  if (track_.duration > 0) {
    return av_rescale_q(track_.duration, track_.time_base, av::microseconds);
  }
  std::int64_t stated = file_->nb_streams == 1 ? file_->duration : 0;
  if (const AVDictionaryEntry* tag = av_dict_get(track_.metadata, "DURATION", nullptr, 0)) {  // in Matroska
    av_parse_time(&stated, tag->value, 1);
  }
  return stated;
}

void SoundDecoder::report_losses(std::int64_t end) const {
  // Some containers count the time before the first sample in.
  const bool exact =
      file_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM && file_->pb->seekable != 0;
  if (file_.cut_short() ||
      (exact && std::max<std::int64_t>(origin_, 0) + end + length_tolerance < stated_length())) {
    tell(formatted("%s: it was cut short; all %.1f s that are there were used", file_.path().c_str(),
                   static_cast<double>(end) / AV_TIME_BASE));
  }
  if (damaged_ || file_.damaged()) {
    tell(file_.path() + ": parts of its sound are damaged, and were passed over");
  }
  if (std::ranges::any_of(av::tracks_of(*file_).subspan(first_tracks_),
                          [](AVStream* late) { return av::is_steady(*late); })) {
    tell(file_.path() +
         ": tracks that start part of the way through were left out; enhance its clips one by one");
  }
}

}  // namespace dualmic::tool
