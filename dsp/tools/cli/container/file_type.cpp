#include "tools/cli/container/file_type.h"

#include <glib.h>
extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <filesystem>

#include "settings/find_named.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

constexpr const char* pcm = "pcm_s16le";

constexpr std::array types{
    FileType{"wav", "wav", pcm, Holds::nothing_else},
    FileType{"w64", "w64", pcm, Holds::nothing_else},
    FileType{"caf", "caf", pcm, Holds::nothing_else},
    FileType{"aiff", "aiff", pcm, Holds::nothing_else},
    FileType{"aif", "aiff", pcm, Holds::nothing_else},
    FileType{"flac", "flac", "flac", Holds::cover_art},
    FileType{"ogg", "ogg", "libvorbis", Holds::nothing_else},
    FileType{"oga", "ogg", "libvorbis", Holds::nothing_else},
    FileType{"opus", "opus", "libopus", Holds::nothing_else},
    FileType{"mp3", "mp3", "libmp3lame", Holds::cover_art},
    FileType{"aac", "adts", "aac", Holds::nothing_else},
    FileType{"m4a", "ipod", "aac", Holds::cover_art},
    FileType{"mka", "matroska", "flac", Holds::cover_art},
    FileType{"mp4", "mp4", "aac", Holds::everything},
    FileType{"m4v", "mp4", "aac", Holds::everything},
    FileType{"mov", "mov", "aac", Holds::everything},
    FileType{"3gp", "3gp", "aac", Holds::everything},
    FileType{"mkv", "matroska", "flac", Holds::everything},
    FileType{"webm", "webm", "libopus", Holds::everything},
    FileType{"ogv", "ogg", "libvorbis", Holds::everything},
    FileType{"avi", "avi", pcm, Holds::everything},
    FileType{"ts", "mpegts", "aac", Holds::everything},
    FileType{"mts", "mpegts", "aac", Holds::everything},
    FileType{"m2ts", "mpegts", "aac", Holds::everything},
    FileType{"mpg", "vob", "mp2", Holds::everything},
};

}  // namespace

std::string ending_of(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return extension.empty() ? "" : take_string(g_ascii_strdown(extension.c_str() + 1, -1));
}

int bits_per_sample(const AVCodecParameters& source) {
  return std::max({16, source.bits_per_raw_sample, av_get_exact_bits_per_sample(source.codec_id)});
}

const FileType& FileType::of(const std::string& path) {
  try {
    return find_named(types, ending_of(path), "ending");
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

bool FileType::is_known(const std::string& path) {
  return std::ranges::contains(types, ending_of(path), &FileType::name);
}

const AVCodec* FileType::encoder(const AVCodecParameters& source, bool same_type) const {
  const std::string_view container = muxer;
  const bool uncompressed = av_get_exact_bits_per_sample(source.codec_id) >= 8;
  std::string chosen = codec;
  // Matroska and AVI cannot state the delay of these lossy codecs, and lose nothing with their usual ones.
  const char* kept = container == "matroska" || container == "avi" ? "flac,alac" : "flac,alac,ac3,eac3,mp2";
  if (same_type && av_match_name(avcodec_get_name(source.codec_id), kept) != 0) {
    chosen = avcodec_get_name(source.codec_id);
  } else if (std::string_view(codec) == pcm || (container == "mov" && uncompressed)) {
    const int bits = bits_per_sample(source);
    chosen = std::string(bits <= 16 ? "pcm_s16" : (bits <= 24 ? "pcm_s24" : "pcm_f32")) +
             (container == "aiff" ? "be" : "le");
  } else if (container == "ogg" && source.codec_id == AV_CODEC_ID_OPUS) {
    chosen = "libopus";
  }
  const AVCodec* found = avcodec_find_encoder_by_name(chosen.c_str());
  if (found == nullptr) {
    throw Error(formatted("this libavcodec has no %s encoder, which .%s needs", chosen.c_str(), name));
  }
  return found;
}

}  // namespace dualmic::tool
