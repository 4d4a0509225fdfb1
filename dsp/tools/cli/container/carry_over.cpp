#include "tools/cli/container/carry_over.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/display.h>
}

#include <glib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "tools/cli/frame/text.h"

// From FFmpeg 7, a track's side data is among its codec parameters, and Matroska takes a rotation.
#define SIDE_DATA_IS_IN_THE_TRACK (LIBAVFORMAT_VERSION_MAJOR < 61)

namespace dualmic::tool {
namespace {

std::span<const AVPacketSideData> side_data_of(const AVStream& track) {
#if SIDE_DATA_IS_IN_THE_TRACK
  return {track.side_data, static_cast<std::size_t>(track.nb_side_data)};
#else
  return {track.codecpar->coded_side_data, static_cast<std::size_t>(track.codecpar->nb_coded_side_data)};
#endif
}

// FFmpeg passes over this chunk in silence. Recorders put it just before the sound, or just after.
bool has_ixml(const std::string& path) {
  constexpr std::size_t reach = 1 << 20;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path.c_str(), FALSE, nullptr);
  if (file == nullptr) {
    return false;
  }
  const std::string_view bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
  return std::ranges::any_of(
      std::array{bytes.substr(0, reach), bytes.substr(bytes.size() - std::min(reach, bytes.size()))},
      [](std::string_view part) { return part.contains("<BWFXML"); });
}

bool has_tag(const AVDictionary* tags, const char* prefix) {
  return av_dict_get(tags, prefix, nullptr, AV_DICT_IGNORE_SUFFIX) != nullptr;
}

// Leaves out those that describe the old file's bytes or the old sound's loudness.
void copy_lasting_tags(const AVDictionary* from, AVDictionary*& to) {
  av_dict_copy(&to, from, AV_DICT_DONT_OVERWRITE);
  for (const char* prefix : {"major_brand", "minor_version", "compatible_brands", "BPS", "NUMBER_OF_",
                             "_STATISTICS_", "REPLAYGAIN_", "R128_", "iTunSMPB", "iTunNORM"}) {
    while (const AVDictionaryEntry* stale = av_dict_get(to, prefix, nullptr, AV_DICT_IGNORE_SUFFIX)) {
      av_dict_set(&to, std::string(stale->key).c_str(), nullptr, 0);
    }
  }
  av_dict_set(&to, "encoder", nullptr, 0);
}

// The WAV demuxer and muxer have different names for these.
void keep_broadcast_tags(AVFormatContext& output) {
  if (!has_tag(output.metadata, "time_reference")) {
    return;
  }
  av_opt_set(output.priv_data, "write_bext", "1", 0);
  for (const auto& [read, written] : {std::pair{"comment", "description"},
                                      {"encoded_by", "originator"},
                                      {"date", "origination_date"},
                                      {"creation_time", "origination_time"}}) {
    if (const AVDictionaryEntry* tag = av_dict_get(output.metadata, read, nullptr, 0)) {
      av_dict_set(&output.metadata, written, tag->value, 0);
    }
  }
}

// Matroska keeps cover art as an attached file, not as a track.
void attach_picture(const AVStream& cover, AVStream& attachment) {
  AVCodecParameters& parameters = *attachment.codecpar;
  const AVPacket& picture = cover.attached_pic;
  parameters.codec_type = AVMEDIA_TYPE_ATTACHMENT;
  av_free(parameters.extradata);
  parameters.extradata = static_cast<std::uint8_t*>(av_memdup(picture.data, picture.size));
  parameters.extradata_size = picture.size;
  const bool png = parameters.codec_id == AV_CODEC_ID_PNG;
  av_dict_set(&attachment.metadata, "filename", png ? "cover.png" : "cover.jpg", AV_DICT_DONT_OVERWRITE);
}

}  // namespace

bool is(const AVOutputFormat& container, const char* names) {
  return av_match_name(container.name, names) != 0;
}

bool is_made_by_muxer(const AVStream& track) {
  const AVCodecParameters& codec = *track.codecpar;
  return codec.codec_type == AVMEDIA_TYPE_DATA &&
         (codec.codec_tag == MKTAG('t', 'm', 'c', 'd') || track.discard == AVDISCARD_ALL);
}

std::string what_does_not_fit(const AVStream& track, const AVOutputFormat& container) {
  const AVCodecParameters& codec = *track.codecpar;
  const int verdict = avformat_query_codec(&container, codec.codec_id, FF_COMPLIANCE_NORMAL);
  bool fits = codec.codec_id != AV_CODEC_ID_NONE && verdict != 0;
  if (codec.codec_type == AVMEDIA_TYPE_ATTACHMENT) {
    fits = is(container, "matroska");
  } else if (av::is_cover_art(track)) {
    fits = is(container, "matroska,mp4,ipod,flac,mp3");
  } else if (codec.codec_type == AVMEDIA_TYPE_DATA) {
    fits = fits && is(container, "mp4,mov,mpegts");
  } else if (is(container, "ogg")) {  // which gives no verdict
    fits = av_match_name(avcodec_get_name(codec.codec_id), "theora,vp8,vorbis,opus,flac,speex") != 0;
  } else if (is(container, "mpegts")) {  // which gives no verdict, and hides what it does not know as data
    fits = av_match_name(avcodec_get_name(codec.codec_id),
                         "mpeg1video,mpeg2video,mpeg4,h264,hevc,vc1,dirac,mp2,mp3,aac,aac_latm,ac3,eac3,dts,"
                         "truehd,opus,dvb_subtitle,dvb_teletext") != 0;
  } else if (is(container, "vob")) {
    fits = av_match_name(avcodec_get_name(codec.codec_id),
                         "mpeg1video,mpeg2video,mpeg4,h264,mp2,mp3,ac3,dts,pcm_dvd,dvd_subtitle") != 0;
  } else if (is(container, "webm")) {  // which gives Matroska's
    fits = av_match_name(avcodec_get_name(codec.codec_id), "vp8,vp9,av1,vorbis,opus,webvtt") != 0;
  } else if (is(container, "matroska") && codec.codec_type == AVMEDIA_TYPE_VIDEO) {
    fits = true;
  }
  const char* kind = av_get_media_type_string(codec.codec_type);
  return fits ? ""
              : formatted("%s track %d (%s)", kind != nullptr ? kind : "unknown", track.index,
                          av::format_name(codec).c_str());
}

std::string what_the_picture_loses(const AVStream& track, const AVOutputFormat& container) {
  for (const AVPacketSideData& side : side_data_of(track)) {
    if (side.type == AV_PKT_DATA_DISPLAYMATRIX &&
        !is(container, SIDE_DATA_IS_IN_THE_TRACK ? "mp4,mov,3gp" : "mp4,mov,3gp,matroska,webm") &&
        av_display_rotation_get(reinterpret_cast<const std::int32_t*>(side.data)) != 0) {
      return "rotation";
    }
    if (side.type == AV_PKT_DATA_DOVI_CONF && !is(container, "mp4,matroska")) {
      return "Dolby Vision (.mp4 can)";
    }
  }
  return "";
}

AVStream* add_copy_of(const AVStream& track, AVFormatContext& output) {
  AVStream* copy = &av::new_track(output);
  copy->disposition = track.disposition;
  AVCodecParameters& codec = *copy->codecpar;
  av::checked(avcodec_parameters_copy(&codec, track.codecpar), "a track cannot be copied");
  // Apple's players need the tag that they wrote; another container's tag means nothing.
  if (av_codec_get_id(output.oformat->codec_tag, codec.codec_tag) != codec.codec_id) {
    codec.codec_tag = 0;
  }
  // AVI has no times, only a chunk for each tick.
  const bool counts_frames = is(*output.oformat, "avi") && track.r_frame_rate.num > 0;
  copy->time_base = counts_frames ? av_inv_q(track.r_frame_rate) : track.time_base;
  copy->avg_frame_rate = track.avg_frame_rate;
  // Players follow the container where it disagrees with the bitstream, and muxers refuse to repeat that.
  if (track.sample_aspect_ratio.num != 0) {
    codec.sample_aspect_ratio = track.sample_aspect_ratio;
  }
  copy->sample_aspect_ratio = codec.sample_aspect_ratio;
  av_dict_copy(&copy->metadata, track.metadata, 0);
#if SIDE_DATA_IS_IN_THE_TRACK
  for (const AVPacketSideData& side : side_data_of(track)) {
    std::memcpy(av::allocated(av_stream_new_side_data(copy, side.type, side.size)), side.data, side.size);
  }
#endif
  if (av::is_cover_art(track) && is(*output.oformat, "matroska")) {
    attach_picture(track, *copy);
  }
  return codec.codec_type == AVMEDIA_TYPE_ATTACHMENT ? nullptr : copy;
}

AVStream* add_successor_of(const AVStream& track, AVFormatContext& output) {
  AVStream* successor = &av::new_track(output);
  successor->disposition = track.disposition;
  copy_lasting_tags(track.metadata, successor->metadata);
  return successor;
}

std::vector<std::string> copy_tags_and_chapters(const InputFile& file, const AVStream& sound,
                                                std::int64_t moved_by, AVFormatContext& output) {
  const AVFormatContext& input = *file;
  copy_lasting_tags(input.metadata, output.metadata);
  if (av_match_name("ogg", input.iformat->name) != 0) {  // whose tags all belong to a track
    copy_lasting_tags(sound.metadata, output.metadata);
  }
  std::vector<std::string> losses;
  if (has_tag(output.metadata, "com.") && is(*output.oformat, "mp4,mov,ipod")) {
    // The muxer writes either such tags or a cover.
    if (std::ranges::any_of(av::tracks_of(output),
                            [](AVStream* track) { return av::is_cover_art(*track); })) {
      losses.emplace_back("com.* tags beside its cover art");
    } else {
      av_opt_set(output.priv_data, "movflags", "+use_metadata_tags", 0);
    }
  }
  if (is(*output.oformat, "wav")) {
    keep_broadcast_tags(output);
    if (input.nb_chapters > 0) {
      losses.emplace_back("cue points");
    }
  }
  if (av_match_name("wav", input.iformat->name) != 0 && file.path() != standard_stream &&
      has_ixml(file.path())) {
    losses.emplace_back("iXML notes");
  }

  for (const AVChapter* chapter : std::span(input.chapters, input.nb_chapters)) {
    auto* copy = static_cast<AVChapter*>(av::allocated(av_memdup(chapter, sizeof(AVChapter))));
    for (std::int64_t* time : {&copy->start, &copy->end}) {
      *time = std::max<std::int64_t>(*time + av_rescale_q(moved_by, av::microseconds, copy->time_base), 0);
    }
    copy->metadata = nullptr;
    av_dict_copy(&copy->metadata, chapter->metadata, 0);
    av_dynarray_add(static_cast<void*>(&output.chapters), reinterpret_cast<int*>(&output.nb_chapters), copy);
  }
  return losses;
}

}  // namespace dualmic::tool
