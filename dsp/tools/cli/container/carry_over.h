// What an output takes over from its input, besides the packets.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/cli/media/input_file.h"

namespace dualmic::tool {

// `names` are those of muxers, as in "mp4,mov".
bool is(const AVOutputFormat& container, const char* names);
// Timecodes and chapter titles, which the muxer makes anew from the tags and the chapters.
bool is_made_by_muxer(const AVStream& track);
// What of this track the container cannot hold, as "track 2 (subrip)"; empty if all of it fits.
std::string what_does_not_fit(const AVStream& track, const AVOutputFormat& container);
// What the container cannot say of a picture that it does hold, as "rotation"; empty if nothing.
std::string what_the_picture_loses(const AVStream& track, const AVOutputFormat& container);

// Adds a track like this one. Returns null if its packets are not to be copied.
AVStream* add_copy_of(const AVStream& track, AVFormatContext& output);
// Adds a track with the tags and the role of this one, for new sound.
AVStream* add_successor_of(const AVStream& track, AVFormatContext& output);
// Chapters move by `moved_by` microseconds.
// Also sets the muxer's options that it needs to write these tags. Returns what is lost, as "cue points".
std::vector<std::string> copy_tags_and_chapters(const InputFile& file, const AVStream& sound,
                                                std::int64_t moved_by, AVFormatContext& output);

}  // namespace dualmic::tool
