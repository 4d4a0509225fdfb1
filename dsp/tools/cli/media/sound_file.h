#pragma once

#include <cstdint>

#include "tools/cli/media/audio_stream.h"
#include "tools/cli/media/drift_corrector.h"
#include "tools/cli/media/sound_decoder.h"

namespace dualmic::tool {

// One sound track of a file, made to follow its timestamps, so that a count of samples tells the time. Gaps
// are filled, overlaps dropped, and drift is taken up by resampling.
class SoundFile final : public AudioStream {
public:
  // `track` is counted among the sound tracks.
  explicit SoundFile(const std::string& path, int track = 0);

  double expected_seconds() const override { return decoder_.expected_seconds(); }
  SoundDecoder& decoder() { return decoder_; }

private:
  void read(std::vector<float>& block) override;
  void take_packet(std::vector<float>& block);
  std::int64_t frames_in(std::int64_t microseconds) const;
  bool lost_packets(std::int64_t late) const;

  SoundDecoder decoder_;
  DriftCorrector drift_;
  bool correcting_ = false;
  std::int64_t late_ = 0;  // of the previous packet, in frames
  std::int64_t dropped_ = 0;
  int packet_frames_ = 0;
  int exact_count_ = 0;
};

}  // namespace dualmic::tool
