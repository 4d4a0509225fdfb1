#include "tools/cli/media/libav.h"

#include <glib.h>

#include <array>
#include <mutex>

#include "core/error.h"

namespace dualmic::tool::av {
namespace {

// FFmpeg's codes say little, and its log says why.
thread_local std::array<char, 256> first_complaint;

void note_complaint(void* /*source*/, int level, const char* format, va_list arguments) {
  if (level <= AV_LOG_ERROR && first_complaint[0] == '\0') {
    g_vsnprintf(first_complaint.data(), first_complaint.size(), format, arguments);
    g_strchomp(first_complaint.data());
  }
}

}  // namespace

void capture_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, note_complaint);
}

void Free::operator()(AVFormatContext* file) const {
  if (file->iformat != nullptr) {
    avformat_close_input(&file);
  } else {
    avio_closep(&file->pb);
    avformat_free_context(file);
  }
}

int checked(int result, const std::string& prefix) {
  if (result == AVERROR(ENOMEM)) {
    throw std::bad_alloc();
  }
  if (result >= 0) {
    first_complaint[0] = '\0';
    return result;
  }
  const bool vague = result == AVERROR(EINVAL) || result == AVERROR(EPERM) || result == AVERROR_INVALIDDATA ||
                     result == AVERROR_PATCHWELCOME || result == AVERROR_EXPERIMENTAL;
  if (!vague || first_complaint[0] == '\0') {
    av_strerror(result, first_complaint.data(), first_complaint.size());
  }
  const std::string cause = first_complaint.data();
  first_complaint[0] = '\0';
  throw Error(prefix + ": " + cause);
}

Owned<AVFormatContext> create(const char* muxer, const std::string& url, const std::string& failure) {
  capture_log();
  AVFormatContext* file = nullptr;
  checked(avformat_alloc_output_context2(&file, nullptr, muxer, url.c_str()), failure);
  Owned<AVFormatContext> owner(file);
  checked(avio_open(&file->pb, file->url, AVIO_FLAG_WRITE), failure);
  if (file->pb->seekable != 0) {
    av_opt_set(file->priv_data, "rf64", "auto", 0);  // for a WAV file over 4 GiB
  } else {
    file->flush_packets = 1;
  }
  return owner;
}

void finish(AVFormatContext& file, const std::string& failure) {
  checked(av_write_trailer(&file), failure);
  checked(avio_closep(&file.pb), failure);
}

void shift_times(AVPacket& packet, std::int64_t shift, AVRational time_base) {
  for (std::int64_t* time : {&packet.pts, &packet.dts}) {
    *time += *time != AV_NOPTS_VALUE ? av_rescale_q(shift, microseconds, time_base) : 0;
  }
}

std::string format_name(const AVCodecParameters& codec) {
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
  return codec.codec_id != AV_CODEC_ID_NONE ? avcodec_get_name(codec.codec_id)
                                            : av_fourcc_make_string(tag.data(), codec.codec_tag);
}

Owned<SwrContext> converter(SoundFormat from, SoundFormat to, const std::string& failure) {
  AVChannelLayout input{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = from.channels};
  AVChannelLayout output{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = to.channels};
  SwrContext* made = nullptr;
  checked(
      swr_alloc_set_opts2(&made, &output, to.samples, to.rate, &input, from.samples, from.rate, 0, nullptr),
      failure);
  Owned<SwrContext> owner(made);
  if (from.channels != to.channels) {
    std::vector<double> matrix(static_cast<std::size_t>(to.channels) * from.channels);
    for (int channel = 0; channel < to.channels; ++channel) {
      matrix[channel * from.channels + channel % from.channels] = 1;
    }
    checked(swr_set_matrix(made, matrix.data(), from.channels), failure);
  }
  checked(swr_init(made), failure);
  return owner;
}

void convert_to_floats(SwrContext& converter, const std::uint8_t** input, int frames, int channels,
                       std::vector<float>& output, const std::string& failure) {
  const int room = swr_get_out_samples(&converter, frames) + 1;
  output.resize(static_cast<std::size_t>(room) * channels);
  auto* bytes = reinterpret_cast<std::uint8_t*>(output.data());
  output.resize(
      static_cast<std::size_t>(checked(swr_convert(&converter, &bytes, room, input, frames), failure)) *
      channels);
}

}  // namespace dualmic::tool::av
