// Ownership, errors and small helpers for FFmpeg's libraries.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

namespace dualmic::tool::av {

inline constexpr AVRational microseconds{1, AV_TIME_BASE};
// Times that step back further than this were restarted, as where recordings have been joined end to end.
inline constexpr std::int64_t longest_overlap = AV_TIME_BASE / 2;

struct Free {
  void operator()(AVAudioFifo* fifo) const { av_audio_fifo_free(fifo); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* file) const;
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* bytes) const { avio_close(bytes); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* converter) const { swr_free(&converter); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

template <class T>
T* allocated(T* memory) {
  return memory != nullptr ? memory : throw std::bad_alloc();
}

inline Owned<AVPacket> new_packet() { return Owned<AVPacket>(allocated(av_packet_alloc())); }
inline Owned<AVFrame> new_frame() { return Owned<AVFrame>(allocated(av_frame_alloc())); }
inline AVStream& new_track(AVFormatContext& file) { return *allocated(avformat_new_stream(&file, nullptr)); }
inline std::span<AVStream*> tracks_of(const AVFormatContext& file) { return {file.streams, file.nb_streams}; }

// Keeps FFmpeg's messages off the terminal, for checked() to quote.
void capture_log();
// Passes a result on, or throws Error with "PREFIX: cause".
int checked(int result, const std::string& prefix);

// Without the scheme, the part of a name before a colon would be taken for one.
inline std::string url_of(const std::string& path) { return "file:" + path; }

// A file that is being written by this muxer. Errors start with `failure`.
Owned<AVFormatContext> create(const char* muxer, const std::string& url, const std::string& failure);
void finish(AVFormatContext& file, const std::string& failure);

// Whether times start anywhere, and may start again.
inline bool has_broadcast_clock(const AVFormatContext& file) {
  return (file.iformat->flags & AVFMT_TS_DISCONT) != 0;
}

inline bool is_cover_art(const AVStream& track) {
  return (track.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

// Whether its packets follow each other without pauses.
inline bool is_steady(const AVStream& track) {
  const AVMediaType type = track.codecpar->codec_type;
  return (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO) && !is_cover_art(track);
}

// `shift` is in microseconds.
void shift_times(AVPacket& packet, std::int64_t shift, AVRational time_base);

std::string format_name(const AVCodecParameters& codec);

struct SoundFormat {
  bool operator==(const SoundFormat&) const = default;

  int rate, channels;
  AVSampleFormat samples;
};

// It never mixes channels. Where there are too few, they are repeated.
Owned<SwrContext> converter(SoundFormat from, SoundFormat to, const std::string& failure);
// For a converter to interleaved floats. Null `input` flushes it.
void convert_to_floats(SwrContext& converter, const std::uint8_t** input, int frames, int channels,
                       std::vector<float>& output, const std::string& failure);

}  // namespace dualmic::tool::av
