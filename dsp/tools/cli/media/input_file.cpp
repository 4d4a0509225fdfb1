#include "tools/cli/media/input_file.h"

#include <unistd.h>

#include <filesystem>

#include "tools/cli/frame/output_file.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {

InputFile::InputFile(const std::string& path) : path_(path) {
  av::capture_log();
  open_bytes();
  const bool piped = path == standard_stream;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "none", 0);          // so that a playlist is not followed
  av_dict_set(&options, "max_size", piped ? "1024" : "65536", 0);  // of a WAV file's packets
  av_dict_set(&options, "ignore_length", outgrew_wav_header() ? "1" : nullptr, 0);
  av_dict_set(&options, "max_probe_packets", is_wav_ ? "1" : nullptr, 0);  // for DTS disguised as samples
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
  if (!piped || !is_wav_) {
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
  av::checked(avio_open(&bytes, piped ? "pipe:0" : av::url_of(path_).c_str(), AVIO_FLAG_READ), path_);
  bytes_.reset(bytes);
  avio_r8(bytes);
  if (bytes->eof_reached != 0) {
    throw Error(path_ + ": it is empty");
  }
  avio_seek(bytes, 0, SEEK_SET);
}

// A recorder that is killed leaves an old size in the header, and sizes wrap at 4 GiB. The demuxer would stop
// there without a word.
bool InputFile::outgrew_wav_header() {
  constexpr std::int64_t appended_tag = 256;
  constexpr std::int64_t least_placeholder = 0x7FFF0000;  // what programs that write to a pipe put there
  AVIOContext* bytes = bytes_.get();
  const unsigned kind = avio_rl32(bytes);
  std::int64_t stated = avio_rl32(bytes);
  is_wav_ = avio_rl32(bytes) == MKTAG('W', 'A', 'V', 'E') && kind != MKTAG('R', 'I', 'F', 'X');
  if (is_wav_ && kind == MKTAG('R', 'F', '6', '4')) {
    avio_skip(bytes, 8);
    stated = static_cast<std::int64_t>(avio_rl64(bytes));
  }
  avio_seek(bytes, 0, SEEK_SET);
  if (bytes->seekable == 0) {
    return is_wav_ && (stated >= least_placeholder || stated < appended_tag);
  }
  cut_short_ = is_wav_ && stated > avio_size(bytes) && stated < least_placeholder;
  return is_wav_ && stated < avio_size(bytes) - appended_tag;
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
  const int result = asked_to_finish() ? AVERROR_EOF : av_read_frame(tracks_.get(), &packet);
  if (result >= 0 || result == AVERROR_EOF) {
    return result >= 0;
  }
  if (bytes_->error < 0 || bytes_->eof_reached == 0) {
    av::checked(result, path_ + ": its tracks cannot be read");
  }
  cut_short_ = true;
  return false;
}

}  // namespace dualmic::tool
