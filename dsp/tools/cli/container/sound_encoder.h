#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tools/cli/media/libav.h"

namespace dualmic::tool {

// From float samples in blocks of any size to packets, at the lowest of the codec's rates that loses nothing.
class SoundEncoder {
public:
  struct Format {
    int rate;
    int channels;
    int bits;                       // for a lossless codec
    std::int64_t channel_bit_rate;  // for a lossy one, or 0 for a generous default
  };

  // Packets are timed in samples from the first one given; those that prime the decoder come before 0.
  SoundEncoder(const AVCodec* codec, Format format, bool global_header,
               std::function<void(AVPacket&)> deliver);

  const AVCodecContext& context() const { return *context_; }
  void encode(std::span<const float> interleaved);
  void finish();

private:
  av::Owned<AVFrame> new_frame(int samples) const;
  void convert(const float* interleaved, int frames);
  void encode_waiting(bool to_the_end);
  void send(const AVFrame* frame);
  int checked(int result) const { return av::checked(result, failure_); }

  av::Owned<AVCodecContext> context_;
  av::Owned<SwrContext> converter_;
  av::Owned<AVAudioFifo> waiting_;
  av::Owned<AVPacket> packet_ = av::new_packet();
  std::function<void(AVPacket&)> deliver_;
  std::string failure_;
  std::int64_t position_ = 0;
};

}  // namespace dualmic::tool
