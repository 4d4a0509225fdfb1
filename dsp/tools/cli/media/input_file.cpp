#include "tools/cli/media/input_file.h"

#include <filesystem>
#include <span>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {

InputFile::InputFile(const std::string& path) : path_(path) {
  av::silence_log();
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    throw Error(path + ": " + (error ? error.message() : "it is not an ordinary file"));
  }
  AVIOContext* bytes = nullptr;
  av::checked(avio_open(&bytes, av::url_of(path).c_str(), AVIO_FLAG_READ), path);
  bytes_.reset(bytes);
  if (avio_size(bytes) == 0) {
    throw Error(path + ": it is empty");
  }

  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "none", 0);  // so that a playlist is not followed
  av_dict_set(&options, "max_size", "32768", 0);           // of a WAV file's packets
  av_dict_set(&options, "ignore_length", outgrew_wav_header() ? "1" : nullptr, 0);
  AVFormatContext* file = avformat_alloc_context();
  file->pb = bytes;
  const int result = avformat_open_input(&file, av::url_of(path).c_str(), nullptr, &options);
  av_dict_free(&options);
  if (result < 0) {
    throw Error(path + ": it is not an audio or video file, or its header is damaged or was never finished");
  }
  tracks_.reset(file);
  file->flags |= AVFMT_FLAG_GENPTS;
  av::checked(avformat_find_stream_info(file, nullptr), path + ": its tracks cannot be read");
}

// A recorder that is killed leaves an old size in the header, and sizes wrap at 4 GiB. The demuxer would stop
// there without a word.
bool InputFile::outgrew_wav_header() {
  constexpr std::int64_t appended_tag = 256;
  constexpr std::int64_t least_placeholder = 0x7FFF0000;  // what programs that write to a pipe put there
  AVIOContext* bytes = bytes_.get();
  const unsigned kind = avio_rl32(bytes);
  std::int64_t stated = avio_rl32(bytes);
  const bool wav = avio_rl32(bytes) == MKTAG('W', 'A', 'V', 'E') && kind != MKTAG('R', 'I', 'F', 'X');
  if (wav && kind == MKTAG('R', 'F', '6', '4')) {
    avio_skip(bytes, 8);
    stated = static_cast<std::int64_t>(avio_rl64(bytes));
  }
  avio_seek(bytes, 0, SEEK_SET);
  cut_short_ = wav && stated > avio_size(bytes) && stated < least_placeholder;
  return wav && stated < avio_size(bytes) - appended_tag;
}

AVStream& InputFile::sound_track(int number) const {
  int count = 0;
  for (AVStream* track : std::span(tracks_->streams, tracks_->nb_streams)) {
    if (track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && count++ == number) {
      return *track;
    }
  }
  if (count == 0) {
    throw NoSound(path_ + ": it has no sound");
  }
  throw Error(path_ + formatted(": it has no sound track %d; the last is %d", number, count - 1));
}

bool InputFile::read(AVPacket& packet) {
  const int result = av_read_frame(tracks_.get(), &packet);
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
