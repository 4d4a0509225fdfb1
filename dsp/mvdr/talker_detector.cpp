#include "mvdr/talker_detector.h"

namespace dualmic::mvdr {
namespace {

constexpr double power_seconds = 0.03;
constexpr float leak_margin = 3;
constexpr float floor_margin = 2;

}  // namespace

TalkerDetector::TalkerDetector(const Framing& framing)
    : bins_(framing.bins()),
      rate_(smoothing(framing.hop_seconds(), power_seconds)),
      floor_(framing),
      reference_power_(bins_),
      blocked_power_(bins_),
      talker_(bins_),
      voice_(bins_) {}

void TalkerDetector::judge(const Spectrum& y1, const Beam& beam) {
  floor_.track(y1);
  for_each_bin(bins_, [&, rate = rate_](int k) {
    const float reference = mix(reference_power_[k], norm(y1[k]), rate) + tiny_power;
    const float blocked = mix(blocked_power_[k], norm(beam.blocked[k]), rate);
    const float voice = max(1 - floor_margin * floor_.power()[k] / reference, 0);
    const float excess = min(blocked / (leak_margin * beam.leak[k] * reference), 100);
    reference_power_[k] = reference;
    blocked_power_[k] = blocked;
    voice_[k] = voice;
    talker_[k] = voice / (1 + square(square(excess)));
  });
}

}  // namespace dualmic::mvdr
