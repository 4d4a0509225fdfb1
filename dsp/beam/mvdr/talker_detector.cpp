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
      presence_(bins_) {}

const Presence& TalkerDetector::detect(const Spectrum& y1, const Spectrum& y2, const Beam& beam,
                                       bool keep_all) {
  floor_.track(y1, bins_);
  for_each_bin(bins_, [&, rate = rate_, most_excess = keep_all ? 0.0F : 100.0F](int k) {
    const float reference = mix(reference_power_[k], norm(y1[k]), rate) + tiny_power;
    const float blocked = mix(blocked_power_[k], norm(y2[k] - beam.rtf[k] * y1[k]), rate);
    const float voice = max(1 - floor_margin * floor_.power()[k] / reference, 0);
    const float expected = leak_margin * beam.leak[k] * reference + blocked_floor * floor_.power()[k];
    const float excess = min(blocked / expected, most_excess);
    reference_power_[k] = reference;
    blocked_power_[k] = blocked;
    const float talker = voice / (1 + square(square(excess)));
    presence_.voice[k] = voice;
    presence_.talker[k] = talker;
    presence_.noise[k] = square(1 - talker);
  });
  return presence_;
}

}  // namespace dualmic::mvdr
