#include "tools/cli/container/remuxer.h"

#include <algorithm>
#include <utility>

#include "tools/cli/container/carry_over.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

using av::microseconds;

// Matroska's times include the delay of an Opus track. Before FFmpeg 6 its muxer does not add that itself.
std::int64_t delay_to_add(const AVStream& track, const AVOutputFormat& container) {
  const AVCodecParameters& codec = *track.codecpar;
  const bool affected =
      LIBAVFORMAT_VERSION_MAJOR < 60 && codec.codec_id == AV_CODEC_ID_OPUS && is(container, "matroska,webm");
  return affected ? av_rescale(codec.initial_padding, AV_TIME_BASE, codec.sample_rate) : 0;
}

}  // namespace

Remuxer::Remuxer(SoundDecoder& source, const Destination& destination)
    : cannot_write_(destination.name + ": cannot be written"),
      input_(source.file()->nb_streams > 1 && source.file().path() != standard_stream
                 ? second_reader_.emplace(source.file().path())
                 : source.file()),
      same_type_(ending_of(input_.path()) == destination.type.name),
      output_(av::create(destination.type.muxer, destination.url, cannot_write_)),
      copies_(input_->nb_streams) {
  output_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // for Dolby Vision, and FLAC in MP4
  output_->max_interleave_delta = AV_TIME_BASE;                 // waiting for a subtitle takes memory
  for (AVStream* track : av::tracks_of(*input_)) {
    if (track->index == source.track().index) {
      add_sound(*track, source.rate(), destination);
    } else {
      add_other_track(*track, destination);
    }
    if (second_reader_ && !av::has_broadcast_clock(*input_)) {
      track->discard = copies_[track->index] != nullptr ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    }
  }
  // Beside other tracks the sound keeps its time, and alone it starts at 0.
  const bool alone = std::ranges::all_of(copies_, std::logical_not());
  const std::int64_t moved_by = alone ? -std::max<std::int64_t>(source.start(), 0) : 0;
  for (const std::string& loss : copy_tags_and_chapters(input_, source.track(), moved_by, *output_)) {
    tell(formatted("%s: .%s cannot take the input's %s, which are left out", destination.name.c_str(),
                   destination.type.name, loss.c_str()));
  }
  av::checked(avformat_write_header(output_.get(), nullptr), cannot_write_);

  // Other tracks keep their times, unless those are a broadcast clock's.
  if (!alone) {
    copied_until_ = INT64_MIN;
    sound_start_ = source.start();
    origin_ = av::has_broadcast_clock(*input_) ? std::max<std::int64_t>(input_->start_time, 0) : 0;
    if (is(*output_->oformat, "avi")) {
      start_avi_tracks(source.rate(), destination.channels);
    }
  }
}

void Remuxer::add_sound(const AVStream& old_sound, int rate, const Destination& destination) {
  const AVCodecParameters& source = *old_sound.codecpar;
  const AVCodec* codec = destination.type.encoder(source, same_type_);
  const std::int64_t channel_bit_rate =
      codec->id == source.codec_id ? source.bit_rate / std::max(source.ch_layout.nb_channels, 1) : 0;
  encoder_.emplace(
      codec, SoundEncoder::Format{rate, destination.channels, bits_per_sample(source), channel_bit_rate},
      (output_->oformat->flags & AVFMT_GLOBALHEADER) != 0, [this](AVPacket& packet) { write_sound(packet); });
  // Packets of 192 bytes, as in cameras' files, which have no place for other codecs.
  if (codec->id == AV_CODEC_ID_AC3 && std::string_view(destination.type.name).starts_with('m')) {
    av_opt_set(output_->priv_data, "mpegts_m2ts_mode", "1", 0);
  }
  new_sound_ = add_successor_of(old_sound, *output_);
  new_sound_->time_base = encoder_->context().time_base;
  av::checked(avcodec_parameters_from_context(new_sound_->codecpar, &encoder_->context()), cannot_write_);
}

void Remuxer::add_other_track(const AVStream& track, const Destination& destination) {
  const FileType& type = destination.type;
  const bool wanted = same_type_ || type.holds == Holds::everything ||
                      (type.holds == Holds::cover_art && av::is_cover_art(track));
  if (!wanted || (second_reader_ && is_made_by_muxer(track))) {
    return;
  }
  if (!second_reader_) {
    throw Error("only the sound is taken from the standard input; name the file, or write a .wav");
  }
  const std::string unfit = what_does_not_fit(track, *output_->oformat);
  if (const std::string lost = unfit.empty() ? what_the_picture_loses(track, *output_->oformat) : unfit;
      !lost.empty()) {
    const std::string loss =
        formatted("%s: .%s cannot take the input's %s", destination.name.c_str(), type.name, lost.c_str());
    if (!destination.allow_loss && !same_type_) {
      throw Error(loss + "; keep the input's ending, or add --allow-loss");
    }
    tell(loss + ", which is left out");
  }
  if (unfit.empty()) {
    copies_[track.index] = add_copy_of(track, *output_);
  }
}

// In AVI every track starts at once. So a late picture starts with empty frames, which the muxer adds after a
// first one, and late sound with silence.
void Remuxer::start_avi_tracks(int rate, int channels) {
  const int index = av_find_best_stream(&*input_, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0 || copies_[index] == nullptr || input_->streams[index]->start_time == AV_NOPTS_VALUE) {
    return;
  }
  const AVStream& picture = *input_->streams[index];
  const AVRational frame = copies_[index]->time_base;
  // A player takes each chunk's place for its time, so reordered frames are shown late by the decoder's
  // delay.
  const std::int64_t first_chunk = av_rescale_q(picture.start_time, picture.time_base, microseconds) -
                                   av_rescale_q(picture.codecpar->video_delay, frame, microseconds);
  const std::int64_t empty_frames = av_rescale_q_rnd(std::max<std::int64_t>(first_chunk - sound_start_, 0),
                                                     microseconds, frame, AV_ROUND_UP);
  origin_ = first_chunk - av_rescale_q(empty_frames, frame, microseconds);
  if (empty_frames > 0) {
    av::checked(av_new_packet(packet_.get(), 0), cannot_write_);
    packet_->pts = packet_->dts = 0;
    write_packet(*packet_, frame, 0, *copies_[index]);
  }
  const std::vector<float> silence(static_cast<std::size_t>(rate) * channels);
  std::int64_t missing = av_rescale(std::exchange(sound_start_, origin_) - origin_, rate, AV_TIME_BASE);
  for (; missing > 0; missing -= rate) {
    write(std::span(silence).first(std::min<std::int64_t>(missing, rate) * channels));
  }
}

void Remuxer::write_packet(AVPacket& packet, AVRational time_base, std::int64_t shift,
                           const AVStream& track) {
  av::shift_times(packet, shift + delay_to_add(track, *output_->oformat), time_base);
  av_packet_rescale_ts(&packet, time_base, track.time_base);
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
      if (av::is_steady(track) && packet_->dts != AV_NOPTS_VALUE) {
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
