#include "tools/cli/container/sound_encoder.h"

#include <algorithm>

namespace dualmic::tool {
namespace {

constexpr int bits_per_second = 128'000;  // for each channel, at 48 kHz
constexpr int vorbis_quality = 6;

// Lists that end with 0 and with AV_SAMPLE_FMT_NONE. Null rates mean any.
struct Abilities {
  const int* rates;
  const AVSampleFormat* formats;
};

Abilities abilities_of(const AVCodec& codec) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
  return {codec.supported_samplerates, codec.sample_fmts};
#else
  const auto list = [&codec](AVCodecConfig kind) {
    const void* values = nullptr;
    avcodec_get_supported_config(nullptr, &codec, kind, 0, &values, nullptr);
    return values;
  };
  return {static_cast<const int*>(list(AV_CODEC_CONFIG_SAMPLE_RATE)),
          static_cast<const AVSampleFormat*>(list(AV_CODEC_CONFIG_SAMPLE_FORMAT))};
#endif
}

// The lowest rate that loses nothing, or else the highest.
int rate_for(const AVCodec& codec, int wanted) {
  if (codec.id == AV_CODEC_ID_OPUS) {
    return 48000;  // containers count its delay at this rate, whichever it was made at
  }
  const int* rates = abilities_of(codec).rates;
  if (rates == nullptr) {
    return wanted;
  }
  int best = 0;
  for (const int* rate = rates; *rate != 0; ++rate) {
    if (best < wanted ? *rate > best : *rate >= wanted && *rate < best) {
      best = *rate;
    }
  }
  return best;
}

// The source's, unless that is low. MP2 takes only a few, and other encoders round to theirs.
std::int64_t channel_bit_rate(const AVCodec& codec, int rate, std::int64_t of_source) {
  if (codec.id == AV_CODEC_ID_MP2) {
    return rate >= 32000 ? bits_per_second : bits_per_second / 2;
  }
  const std::int64_t usual = av_rescale(bits_per_second, std::min(rate, 48000), 48000);
  return of_source > 0 ? std::clamp(of_source, usual / 2, 2 * usual) : usual;
}

AVSampleFormat sample_format_for(const AVCodec& codec, int bits) {
  const AVSampleFormat* format = abilities_of(codec).formats;
  const int bytes = (codec.id == AV_CODEC_ID_FLAC || codec.id == AV_CODEC_ID_ALAC) && bits <= 16 ? 2 : 4;
  while (av_get_bytes_per_sample(*format) < bytes && format[1] != AV_SAMPLE_FMT_NONE) {
    ++format;
  }
  return *format;
}

}  // namespace

SoundEncoder::SoundEncoder(const AVCodec* codec, Format format, bool global_header,
                           std::function<void(AVPacket&)> deliver)
    : context_(av::allocated(avcodec_alloc_context3(codec))),
      deliver_(std::move(deliver)),
      failure_(std::string("the ") + codec->name + " encoder failed") {
  AVCodecContext& context = *context_;
  av_channel_layout_default(&context.ch_layout, format.channels);
  context.sample_rate = rate_for(*codec, format.rate);
  context.sample_fmt = sample_format_for(*codec, format.bits);
  context.time_base = {1, context.sample_rate};
  context.flags |= global_header ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  if (codec->id == AV_CODEC_ID_VORBIS) {  // which refuses most bit rates at low sample rates
    context.flags |= AV_CODEC_FLAG_QSCALE;
    context.global_quality = vorbis_quality * FF_QP2LAMBDA;
  } else {
    context.bit_rate =
        format.channels * channel_bit_rate(*codec, context.sample_rate, format.channel_bit_rate);
  }
  checked(avcodec_open2(&context, codec, nullptr));
  converter_ = av::converter({format.rate, format.channels, AV_SAMPLE_FMT_FLT},
                             {context.sample_rate, format.channels, context.sample_fmt}, failure_);
  waiting_.reset(av::allocated(av_audio_fifo_alloc(context.sample_fmt, format.channels, 1)));
}

av::Owned<AVFrame> SoundEncoder::new_frame(int samples) const {
  av::Owned<AVFrame> frame = av::new_frame();
  frame->format = context_->sample_fmt;
  frame->ch_layout = context_->ch_layout;
  frame->nb_samples = samples;
  checked(av_frame_get_buffer(frame.get(), 0));
  return frame;
}

// Null flushes the resampler.
void SoundEncoder::convert(const float* interleaved, int frames) {
  const auto frame = new_frame(swr_get_out_samples(converter_.get(), frames) + 1);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(interleaved);
  const int count = checked(swr_convert(converter_.get(), frame->data, frame->nb_samples,
                                        bytes != nullptr ? &bytes : nullptr, frames));
  checked(av_audio_fifo_write(waiting_.get(), reinterpret_cast<void**>(frame->data), count));
}

// PCM has no frame size, and takes all that waits.
void SoundEncoder::encode_waiting(bool to_the_end) {
  const int size = context_->frame_size > 0 ? context_->frame_size : av_audio_fifo_size(waiting_.get());
  while (av_audio_fifo_size(waiting_.get()) >= (to_the_end ? 1 : std::max(size, 1))) {
    const auto frame = new_frame(std::min(size, av_audio_fifo_size(waiting_.get())));
    av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(frame->data), frame->nb_samples);
    frame->pts = position_;
    position_ += frame->nb_samples;
    send(frame.get());
  }
}

void SoundEncoder::send(const AVFrame* frame) {
  checked(avcodec_send_frame(context_.get(), frame));
  for (;;) {
    const int result = avcodec_receive_packet(context_.get(), packet_.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) {
      return;
    }
    checked(result);
    deliver_(*packet_);
  }
}

void SoundEncoder::encode(std::span<const float> interleaved) {
  convert(interleaved.data(), static_cast<int>(interleaved.size()) / context_->ch_layout.nb_channels);
  encode_waiting(false);
}

void SoundEncoder::finish() {
  convert(nullptr, 0);
  encode_waiting(true);
  send(nullptr);
}

}  // namespace dualmic::tool
