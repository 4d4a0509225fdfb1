#include "tools/cli/container/remuxer.h"

#include <algorithm>

#include "tools/cli/container/carry_over.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/sound_decoder.h"

namespace dualmic::tool {
namespace {

using av::microseconds;

bool is_steady(const AVStream& track) {
  const AVMediaType type = track.codecpar->codec_type;
  return (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO) && !is_cover_art(track);
}

// Matroska's times include the delay of an Opus track. Before FFmpeg 6 its muxer does not add that itself.
std::int64_t delay_to_add(const AVStream& track, const AVOutputFormat& container) {
  const AVCodecParameters& codec = *track.codecpar;
  const bool affected =
      LIBAVFORMAT_VERSION_MAJOR < 60 && codec.codec_id == AV_CODEC_ID_OPUS && is(container, "matroska,webm");
  return affected ? av_rescale(codec.initial_padding, AV_TIME_BASE, codec.sample_rate) : 0;
}

}  // namespace

Remuxer::Remuxer(std::string input, const OutputFile& output, Replacement replacement)
    : input_path_(std::move(input)),
      output_path_(output.path()),
      cannot_write_(output_path_ + ": cannot be written"),
      input_(input_path_),
      old_sound_(&input_.sound_track(replacement.track)) {
  const FileType& type = FileType::of(output_path_);
  output_ = av::create(type.muxer, output.temporary_path(), cannot_write_);
  output_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // for Dolby Vision, and FLAC in MP4
  output_->max_interleave_delta = AV_TIME_BASE;                 // waiting for a subtitle takes memory
  copies_.resize(input_->nb_streams);
  for (AVStream* track : std::span(input_->streams, input_->nb_streams)) {
    if (track == old_sound_) {
      add_sound(type, replacement);
    } else {
      add_other_track(*track, type, replacement.allow_loss);
    }
    track->discard = copies_[track->index] != nullptr ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  for (const std::string& loss : copy_tags_and_chapters(*input_, *old_sound_, *output_)) {
    tell(formatted("%s: .%s cannot take the input's %s, which are left out", output_path_.c_str(), type.name,
                   loss.c_str()));
  }

  // Other tracks keep their times, unless those are a broadcast clock's.
  if (copied_until_ != INT64_MAX) {
    sound_start_ = SoundDecoder(input_path_, replacement.track).start();
    origin_ = av::has_broadcast_clock(*input_) ? std::max<std::int64_t>(input_->start_time, 0) : 0;
  }
  av::checked(avformat_write_header(output_.get(), nullptr), cannot_write_);
}

void Remuxer::add_sound(const FileType& type, Replacement replacement) {
  const AVCodecParameters& source = *old_sound_->codecpar;
  const AVCodec* codec = type.encoder(source, ending_of(input_path_) == type.name);
  const std::int64_t channel_bit_rate =
      codec->id == source.codec_id ? source.bit_rate / std::max(source.ch_layout.nb_channels, 1) : 0;
  encoder_.emplace(
      codec,
      SoundEncoder::Format{replacement.rate, replacement.channels, bits_per_sample(source), channel_bit_rate},
      (output_->oformat->flags & AVFMT_GLOBALHEADER) != 0, [this](AVPacket& packet) { write_sound(packet); });
  new_sound_ = add_successor_of(*old_sound_, *output_);
  new_sound_->time_base = encoder_->context().time_base;
  av::checked(avcodec_parameters_from_context(new_sound_->codecpar, &encoder_->context()), cannot_write_);
}

void Remuxer::add_other_track(AVStream& track, const FileType& type, bool allow_loss) {
  const bool same_type = ending_of(input_path_) == type.name;
  const bool wanted =
      same_type || type.holds == Holds::everything || (type.holds == Holds::cover_art && is_cover_art(track));
  if (!wanted || is_made_by_muxer(track)) {
    return;
  }
  const std::string unfit = what_does_not_fit(track, *output_->oformat);
  if (!unfit.empty() || loses_rotation(track, *output_->oformat)) {
    const std::string loss = formatted("%s: .%s cannot take the input's %s", output_path_.c_str(), type.name,
                                       unfit.empty() ? "rotation" : unfit.c_str());
    if (!allow_loss && !same_type) {
      throw Error(loss + "; keep the input's ending, or add --allow-loss");
    }
    tell(loss + ", which is left out");
  }
  if (unfit.empty()) {
    copies_[track.index] = add_copy_of(track, *output_);
    copied_until_ = copies_[track.index] != nullptr ? INT64_MIN : copied_until_;
  }
}

void Remuxer::write_packet(AVPacket& packet, AVRational time_base, std::int64_t shift,
                           const AVStream& track) {
  shift += delay_to_add(track, *output_->oformat);
  av_packet_rescale_ts(&packet, time_base, track.time_base);
  for (std::int64_t* time : {&packet.pts, &packet.dts}) {
    *time += *time != AV_NOPTS_VALUE ? av_rescale_q(shift, microseconds, track.time_base) : 0;
  }
  packet.stream_index = track.index;
  packet.pos = -1;
  av::checked(av_interleaved_write_frame(output_.get(), &packet), cannot_write_);
}

void Remuxer::write_sound(AVPacket& packet) {
  const AVRational time_base = encoder_->context().time_base;
  copy_until(sound_start_ + av_rescale_q(packet.pts, time_base, microseconds));
  write_packet(packet, time_base, sound_start_ - origin_, *new_sound_);
}

void Remuxer::copy_until(std::int64_t time) {
  while (copied_until_ < time) {
    if (!input_.read(*packet_)) {
      copied_until_ = INT64_MAX;
      return;
    }
    const auto index = static_cast<std::size_t>(packet_->stream_index);
    if (index < copies_.size() && copies_[index] != nullptr) {
      const AVStream& track = *input_->streams[index];
      if (is_steady(track) && packet_->dts != AV_NOPTS_VALUE) {
        copied_until_ = av_rescale_q(packet_->dts, track.time_base, microseconds);
      }
      write_packet(*packet_, track.time_base, -origin_, *copies_[index]);
    }
    av_packet_unref(packet_.get());
  }
}

void Remuxer::finish() {
  encoder_->finish();
  copy_until(INT64_MAX);
  av::finish(*output_, cannot_write_);
}

}  // namespace dualmic::tool
