// FFmpeg's libraries write what `dualmic enhance` makes. GStreamer's muxers lose or garble tags, attachments
// and edit lists on the way through, and do not make up for an encoder's delay.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include <array>
#include <memory>
#include <string>

#include "core/error.h"

namespace dualmic::tool::av {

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

}  // namespace dualmic::tool::av
