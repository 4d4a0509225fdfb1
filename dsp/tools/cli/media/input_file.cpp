#include "tools/cli/media/input_file.h"

#include <unistd.h>

#include <filesystem>
#include <utility>

#include "tools/cli/frame/output_file.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

struct WavLength {
  bool is_wav;
  bool outgrown;   // there is sound beyond what the header states
  bool cut_short;  // or less than that
};

// A recorder that is killed leaves an old size in the header, and sizes wrap at 4 GiB. The demuxer would stop
// there without a word.
WavLength check_wav_length(AVIOContext* bytes) {
  constexpr std::int64_t small_tag = 256;
  constexpr std::int64_t least_placeholder = 0x7FFF0000;  // what programs that write to a pipe put there
  const unsigned kind = avio_rl32(bytes);
  std::int64_t stated = avio_rl32(bytes);
  const bool is_wav = avio_rl32(bytes) == MKTAG('W', 'A', 'V', 'E') && kind != MKTAG('R', 'I', 'F', 'X');
  if (is_wav && kind == MKTAG('R', 'F', '6', '4')) {
    avio_skip(bytes, 8);
    stated = static_cast<std::int64_t>(avio_rl64(bytes));
  }
  WavLength length{is_wav};
  if (is_wav && bytes->seekable == 0) {
    length.outgrown = stated >= least_placeholder || stated < small_tag;
  } else if (is_wav && stated >= 0 && stated < avio_size(bytes) - small_tag) {
    avio_seek(bytes, stated + 8, SEEK_SET);
    const unsigned next = avio_rl32(bytes);
    length.outgrown = (next & 0xFFFFFFU) != MKTAG('I', 'D', '3', 0) && next != MKTAG('A', 'P', 'E', 'T');
  } else {
    length.cut_short = is_wav && stated > avio_size(bytes) && stated < least_placeholder;
  }
  avio_seek(bytes, 0, SEEK_SET);
  return length;
}

}  // namespace

InputFile::InputFile(const std::string& path) : path_(path) {
  av::capture_log();
  open_bytes();
  const bool piped = path == standard_stream;
  const WavLength wav = check_wav_length(bytes_.get());
  cut_short_ = wav.cut_short;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "none", 0);          // so that a playlist is not followed
  av_dict_set(&options, "max_size", piped ? "1024" : "65536", 0);  // of a WAV file's packets
  av_dict_set(&options, "ignore_length", wav.outgrown ? "1" : nullptr, 0);
  av_dict_set(&options, "max_probe_packets", wav.is_wav ? "1" : nullptr,
              0);  // the search for DTS in them is slow
  AVFormatContext* file = av::allocated(avformat_alloc_context());
  file->pb = bytes_.get();
  const int result = avformat_open_input(&file, av::url_of(path).c_str(), nullptr, &options);
  av_dict_free(&options);
  if (result < 0 && result != AVERROR(ENOMEM)) {
    throw Error(path + ": it is not an audio or video file, or its header is damaged or was never finished");
  }
  tracks_.reset(av::allocated(file));
  file->flags |= AVFMT_FLAG_GENPTS;
  // A WAV header says all, and a live source should not wait while seconds of it are studied.
  if (!piped || !wav.is_wav) {
    av::checked(avformat_find_stream_info(file, nullptr), path + ": its tracks cannot be read");
  }
  if (av::has_broadcast_clock(*file)) {
    clock_.emplace(*file, [this](AVPacket& packet) { return demux(packet); });
  }
}

void InputFile::open_bytes() {
  const bool piped = path_ == standard_stream;
  if (piped && isatty(STDIN_FILENO) != 0) {
    throw Error("the standard input is a terminal; pipe sound into it, or name a file");
  }
  if (std::error_code error; !piped && !std::filesystem::is_regular_file(path_, error)) {
    throw Error(path_ + ": " + (error ? error.message() : "it is not an ordinary file"));
  }
  AVIOContext* bytes = nullptr;
  const AVIOInterruptCB interruption{[](void*) { return asked_to_finish() ? 1 : 0; }, nullptr};
  av::checked(avio_open2(&bytes, piped ? "pipe:0" : av::url_of(path_).c_str(), AVIO_FLAG_READ, &interruption,
                         nullptr),
              path_);
  bytes_.reset(bytes);
  avio_r8(bytes);
  if (bytes->eof_reached != 0) {
    throw Error(path_ + ": it is empty");
  }
  avio_seek(bytes, 0, SEEK_SET);
}

AVStream& InputFile::sound_track(int number) const {
  int count = 0;
  for (AVStream* track : av::tracks_of(*tracks_)) {
    if (track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && count++ == number) {
      return *track;
    }
  }
  if (count == 0) {
    throw NoSound(path_ + ": it has no sound");
  }
  throw Error(path_ + formatted(": it has no sound track %d; the last is %d", number, count - 1));
}

bool InputFile::demux(AVPacket& packet) {
  std::int64_t before = avio_tell(bytes_.get());
  int result = av_read_frame(tracks_.get(), &packet);
  // A demuxer gives up on a long damaged stretch, but can be asked to look further.
  while ((result == AVERROR(EAGAIN) || result == AVERROR_INVALIDDATA) && bytes_->eof_reached == 0 &&
         std::exchange(before, avio_tell(bytes_.get())) < avio_tell(bytes_.get())) {
    damaged_ = true;
    result = av_read_frame(tracks_.get(), &packet);
  }
  if (result >= 0 || result == AVERROR_EOF || asked_to_finish()) {
    return result >= 0;
  }
  if (bytes_->error < 0 || bytes_->eof_reached == 0) {
    av::checked(result, path_ + ": its tracks cannot be read");
  }
  cut_short_ = true;
  return false;
}

}  // namespace dualmic::tool
