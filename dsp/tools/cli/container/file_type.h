#pragma once

#include <string>

#include "tools/cli/media/libav.h"

namespace dualmic::tool {

// What a file holds besides the enhanced sound, when the input is of another type.
enum class Holds { nothing_else, cover_art, everything };

struct FileType {
  // By the path's ending, in either case. Throws Error, listing the endings, for any other.
  static const FileType& of(const std::string& path);
  static bool is_known(const std::string& path);

  // For sound that was stored like this. Lossless sound keeps its depth, and under its own ending
  // its codec.
  const AVCodec* encoder(const AVCodecParameters& source, bool same_type) const;

  const char* name;  // the ending
  const char* muxer;
  const char* codec;
  Holds holds;
};

// In lower case, without the point.
std::string ending_of(const std::string& path);

// Of lossless sound, or 16.
int bits_per_sample(const AVCodecParameters& source);

}  // namespace dualmic::tool
