#pragma once

#include <optional>

#include "faults/channel_comparison.h"
#include "faults/fault.h"
#include "faults/waveform_detector.h"
#include "profile/profile.h"
#include "settings/settings.h"

namespace dualmic::faults {

// Which of the two channels the chain is to use, and how.
struct Remedy {
  bool operator==(const Remedy&) const = default;

  int reference = 0;
  bool alone = false;                // the other one is not usable
  std::array<float, 2> gains{1, 1};  // of each channel, with its sign
};

// Watches the input, and decides what is wrong and what to do. The chain copes by itself with gains up to
// 12 dB apart, and with any polarity and delay unless it is aimed, so those are left alone. Only the
// constructor allocates.
class Monitor {
public:
  explicit Monitor(const Framing& framing);

  void update(const Settings& settings, const Profile& profile);
  // Whether the next frame should come with its `voiced`.
  bool needs_voices() const {
    return (comparison_.unrelated() || symptoms_[0].suspect || symptoms_[1].suspect) && !has_flat_channel();
  }
  void observe(const Frame& frame, const Voiced& voiced);

  // Follows the evidence within a fraction of a second.
  Remedy remedy() const { return repairs_ ? remedy_ : Remedy{primary_}; }
  // The gravest fault that is present and has lasted long enough.
  Fault fault() const { return fault_; }

private:
  // What is true of one channel, compared with the other.
  struct Symptoms {
    bool suspect = false;
    bool voiceless = false;
    bool less_voiced = false;
    bool less_clear = false;
    bool noisier = false;
    bool weaker = false;
    bool muffled = false;
    bool further = false;
    bool clipping = false;
    bool heavily_clipped = false;
  };
  struct Verdict {
    FaultKind kind = FaultKind::none;
    int channel = both_channels;
    Remedy remedy;
  };

  bool has_flat_channel() const { return waveforms_[0].flat_now() || waveforms_[1].flat_now(); }
  void judge_sound(int channel);
  void judge_pair();
  std::optional<Verdict> unusable_channel() const;
  Verdict verdict() const;

  float hop_seconds_;
  std::array<WaveformDetector, 2> waveforms_;
  ChannelComparison comparison_;

  bool repairs_ = true;
  int primary_ = 0;
  std::array<int, 2> input_channels_{0, 1};
  bool aimed_ = false;
  bool two_sided_ = false;
  Complex bass_phase_{1, 0};  // of the talker's RTF, from channel 0 to channel 1
  float widest_quadrature_ = 1;

  std::array<Symptoms, 2> symptoms_;
  bool duplicated_ = false;
  bool inverted_ = false;
  bool late_ = false;
  float mismatch_db_ = 0;  // channel 0 over channel 1
  std::array<float, fault_kinds> seconds_of_{};
  Remedy remedy_;
  Fault fault_;
};

}  // namespace dualmic::faults
