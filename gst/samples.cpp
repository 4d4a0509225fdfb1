#include "samples.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>

#include "core/error.h"
#include "core/fast_math.h"
#include "core/simd.h"

namespace dualmic::gst {
namespace {

// A buffer's samples need not be aligned.
template <class Sample>
using Unaligned [[gnu::aligned(1)]] = Sample;

template <class Sample>
void read_as(const void* input, int count, float* output) {
  constexpr float scale = std::is_integral_v<Sample> ? -1.0 / std::numeric_limits<Sample>::lowest() : 1;
  dispatch([=](auto /*lanes*/) {
    const auto* samples = static_cast<const Unaligned<Sample>*>(input);
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      output[i] = scale * static_cast<float>(samples[i]);
    }
  });
}

// Rounds to `depth` bits, which it puts at the top of each sample.
template <class Sample>
void write_integers(const float* input, int count, void* output, int depth) {
  const auto full_scale = static_cast<float>(1U << (depth - 1));
  // At 32 bits, full_scale - 1 is not a float.
  const float highest = full_scale - max(1, full_scale * 0x1p-24F);
  const int shift = 8 * static_cast<int>(sizeof(Sample)) - depth;
  dispatch([=](auto /*lanes*/) {
    auto* samples = static_cast<Unaligned<Sample>*>(output);
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const float value = clamp(input[i] * full_scale, -full_scale, highest);
      samples[i] =
          static_cast<Sample>(static_cast<std::int32_t>(value + std::copysign(0.5F, value)) << shift);
    }
  });
}

}  // namespace

Mapping::Mapping(GstBuffer* buffer, GstMapFlags flags) : buffer_(buffer) {
  if (gst_buffer_map(buffer, &info_, flags) == FALSE) {
    throw Error("a buffer's memory cannot be mapped");
  }
}

InputSamples::InputSamples(GstBuffer* buffer, const GstAudioInfo& info)
    : mapping_(buffer, GST_MAP_READ),
      frames_(mapping_.size() / info.bpf),
      channels_(info.channels),
      planar_(info.layout == GST_AUDIO_LAYOUT_NON_INTERLEAVED),
      gap_(GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP)) {
  if (!planar_ || mapping_.size() == 0) {
    if (frames_ * info.bpf != mapping_.size()) {
      throw Error("a buffer of " + std::to_string(mapping_.size()) + " bytes holds part of a frame of " +
                  std::to_string(info.bpf) + " bytes");
    }
    return;
  }
  const GstAudioMeta* meta = gst_buffer_get_audio_meta(buffer);
  if (meta == nullptr || meta->offsets == nullptr || meta->info.channels != channels_) {
    throw Error("a planar buffer has no GstAudioMeta for its planes");
  }
  frames_ = meta->samples;
  std::copy_n(meta->offsets, channels_, plane_offsets_.begin());
  if (std::ranges::max(plane_offsets_) + frames_ * info.bpf / channels_ > mapping_.size()) {
    throw Error("a planar buffer is smaller than its GstAudioMeta says");
  }
}

SampleConverter::SampleConverter(const GstAudioFormatInfo* format, int most_samples)
    : format_(format), unpacked_(most_samples), plane_(most_samples) {}

void SampleConverter::read(const InputSamples& input, std::size_t first, int frames, float* interleaved) {
  const std::size_t width = format_->width / 8;
  const guint8* data = input.mapping_.data();
  const int channels = input.channels_;
  if (input.gap_) {
    std::fill_n(interleaved, channels * frames, 0.0F);
  } else if (!input.planar_) {
    to_float(data + channels * first * width, channels * frames, interleaved);
  } else {
    for (int channel = 0; channel < channels; ++channel) {
      to_float(data + input.plane_offsets_.at(channel) + first * width, frames, plane_.data());
      for (std::ptrdiff_t i = 0; i < frames; ++i) {
        interleaved[channels * i + channel] = plane_[i];
      }
    }
  }
}

// GstAudio goes through 32-bit integers or doubles. That would cost a tenth of the element's time, so the two
// usual formats go direct.
void SampleConverter::to_float(const guint8* input, int count, float* output) {
  if (format_->format == GST_AUDIO_FORMAT_S16) {
    read_as<std::int16_t>(input, count, output);
  } else if (format_->format == GST_AUDIO_FORMAT_F32) {
    std::memcpy(output, input, count * sizeof(float));
  } else {
    format_->unpack_func(format_, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE, unpacked_.data(), input, count);
    const auto read = GST_AUDIO_FORMAT_INFO_IS_FLOAT(format_) ? read_as<double> : read_as<std::int32_t>;
    read(unpacked_.data(), count, output);
  }
}

guint8* SampleConverter::write(const float* samples, int count, guint8* output) {
  if (count == 0) {  // an empty buffer maps to a null pointer
    return output;
  }
  if (format_->format == GST_AUDIO_FORMAT_S16) {
    write_integers<std::int16_t>(samples, count, output, format_->depth);
  } else if (format_->format == GST_AUDIO_FORMAT_F32) {
    std::memcpy(output, samples, count * sizeof(float));
  } else {
    if (GST_AUDIO_FORMAT_INFO_IS_FLOAT(format_)) {
      std::copy_n(samples, count, unpacked_.data());
    } else {
      write_integers<std::int32_t>(samples, count, unpacked_.data(), format_->depth);
    }
    format_->pack_func(format_, GST_AUDIO_PACK_FLAG_NONE, unpacked_.data(), output, count);
  }
  return output + static_cast<std::ptrdiff_t>(count) * (format_->width / 8);
}

}  // namespace dualmic::gst
