#include "beam/mvdr/talker_detector.h"

namespace dualmic::mvdr {
namespace {

constexpr double power_seconds = 0.022;
constexpr float leak_margin = 2.4F;
constexpr float floor_margin = 2;
constexpr float blocked_floor = 0.35F;  // how much of the noise floor B may hold as well

}  // namespace

TalkerDetector::TalkerDetector(const Framing& framing)
    : bins_(framing.bins()),
      rate_(smoothing(framing.hop_seconds(), power_seconds)),
      floor_(framing),
      reference_power_(bins_),
      blocked_power_(bins_),
      talker_(bins_),
      voice_(bins_) {}

void TalkerDetector::judge(const Spectrum& y1, const Spectrum& y2, const Beam& beam) {
  floor_.track(y1);
  for_each_bin(bins_, [&, rate = rate_](int k) {
    const float reference = mix(reference_power_[k], norm(y1[k]), rate) + tiny_power;
    const float blocked = mix(blocked_power_[k], norm(y2[k] - beam.rtf[k] * y1[k]), rate);
    const float voice = max(1 - floor_margin * floor_.power()[k] / reference, 0);
    const float expected = leak_margin * beam.leak[k] * reference + blocked_floor * floor_.power()[k];
    const float excess = min(blocked / expected, 100);
    reference_power_[k] = reference;
    blocked_power_[k] = blocked;
    voice_[k] = voice;
    talker_[k] = voice / (1 + square(square(excess)));
  });
}

}  // namespace dualmic::mvdr
