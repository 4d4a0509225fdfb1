// FFmpeg's libraries read and write the command's files. Those of GStreamer 1.22 lose the end of a trimmed
// MP4 file's sound, garble tags, drop attachments and edit lists, and do not make up for an encoder's delay.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

#include <array>
#include <memory>
#include <mutex>
#include <string>

#include "core/error.h"

namespace dualmic::tool::av {

inline constexpr AVRational microseconds{1, AV_TIME_BASE};

struct Free {
  void operator()(AVAudioFifo* fifo) const { av_audio_fifo_free(fifo); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* converter) const { swr_free(&converter); }
  void operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) {
      avformat_close_input(&file);
    } else {
      avio_closep(&file->pb);
      avformat_free_context(file);
    }
  }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

// Passes a result on, or throws Error with "PREFIX: cause".
inline int checked(int result, const std::string& prefix) {
  if (result < 0) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
    av_strerror(result, cause.data(), cause.size());
    throw Error(prefix + ": " + cause.data());
  }
  return result;
}

inline void silence_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_level, AV_LOG_QUIET);
}

// Without the scheme, the part of a name before a colon would be taken for one.
inline std::string url_of(const std::string& path) { return "file:" + path; }

// A file that is being written, by this muxer, to this path. Errors start with `failure`.
inline Owned<AVFormatContext> create(const char* muxer, const std::string& path, const std::string& failure) {
  silence_log();
  AVFormatContext* file = nullptr;
  checked(avformat_alloc_output_context2(&file, nullptr, muxer, url_of(path).c_str()), failure);
  Owned<AVFormatContext> owner(file);
  av_opt_set(file->priv_data, "rf64", "auto", 0);  // for a WAV file over 4 GiB
  checked(avio_open(&file->pb, file->url, AVIO_FLAG_WRITE), failure);
  return owner;
}

inline AVStream& new_track(AVFormatContext& file) {
  AVStream* track = avformat_new_stream(&file, nullptr);
  if (track == nullptr) {
    throw std::bad_alloc();
  }
  return *track;
}

inline void finish(AVFormatContext& file, const std::string& failure) {
  checked(av_write_trailer(&file), failure);
  checked(avio_closep(&file.pb), failure);
}

// Whether times start anywhere, and may start again.
inline bool has_broadcast_clock(const AVFormatContext& file) {
  return (file.iformat->flags & AVFMT_TS_DISCONT) != 0;
}

inline std::string format_name(const AVCodecParameters& codec) {
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
  return codec.codec_id != AV_CODEC_ID_NONE ? avcodec_get_name(codec.codec_id)
                                            : av_fourcc_make_string(tag.data(), codec.codec_tag);
}

}  // namespace dualmic::tool::av
