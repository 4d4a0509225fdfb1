// Between the samples in a buffer, of any raw format and layout, and the DSP's interleaved floats.
#pragma once

#include <gst/audio/audio.h>

#include <array>
#include <cstddef>
#include <vector>

#include "owned.h"
#include "settings/settings.h"

namespace dualmic::gst {

// A buffer's bytes, for as long as this exists. Throws Error if they cannot be had.
class Mapping {
public:
  Mapping(GstBuffer* buffer, GstMapFlags flags);
  ~Mapping() { gst_buffer_unmap(buffer_, &info_); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  guint8* data() const { return info_.data; }
  std::size_t size() const { return info_.size; }

private:
  GstBuffer* buffer_;
  GstMapInfo info_{};
};

// Where the channels of one input buffer lie.
class InputSamples {
public:
  // Throws Error if the buffer does not fit the format.
  InputSamples(GstBuffer* buffer, const GstAudioInfo& info);

  std::size_t frames() const { return frames_; }

private:
  friend class SampleConverter;

  Mapping mapping_;
  std::array<std::size_t, most_input_channels> plane_offsets_{};
  std::size_t frames_;
  int channels_;
  bool planar_;
  bool gap_;
};

class SampleConverter {
public:
  // No call may convert more than `most_samples`.
  SampleConverter(const GstAudioFormatInfo* format, int most_samples);

  void read(const InputSamples& input, std::size_t first, int frames, float* interleaved);
  // Integers are rounded, and saturate. Returns the end of what was written.
  guint8* write(const float* samples, int count, guint8* output);

private:
  void to_float(const guint8* input, int count, float* output);

  const GstAudioFormatInfo* format_;
  std::vector<double> unpacked_;  // GstAudio's S32 or F64, on the way from or to a rarer format
  std::vector<float> plane_;
};

}  // namespace dualmic::gst
