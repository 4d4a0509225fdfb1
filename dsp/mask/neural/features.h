// What the two sets of features share. Every feature is a ratio, so the input level does not matter.
#pragma once

#include "beam/prior.h"
#include "mask/neural/network.h"
#include "settings/mvdr_tuning.h"

namespace dualmic::neural {

// Whom the network is asked to keep.
struct Request {
  mvdr::Voices voices;  // never `automatic`
  const Prior* aim;     // null unless the voices are `aimed`
  bool two_sided;       // back to back: the other side goes even if nobody speaks on this one
};

// A ratio of powers, given as its log2, at 15 dB to a unit.
constexpr float as_feature(float log2_ratio) { return clamp(0.2F * log2_ratio, -4, 4); }

// The share of each new frame in an average: a plain mean, until the average has had the time to fill.
class AverageRate {
public:
  AverageRate(const Framing& framing, double seconds) : steady_(smoothing(framing.hop_seconds(), seconds)) {}

  float next() {
    rate_ = rate_ == 0 ? 1 : max(rate_ / (1 + rate_), steady_);
    return rate_;
  }

  bool filling() const { return rate_ > steady_; }

private:
  float steady_;
  float rate_ = 0;
};

// The primary microphone's bands, as the first half measured them.
struct BandLevels {
  // The share of the frame's loudness that a mask keeps. Loudness is the fourth root of power here, or the
  // lowest harmonics would decide.
  float share_of(const float* mask) const {
    const auto loudness = [this](int b) { return std::sqrt(std::sqrt(power[0][b])); };
    return sum_over_bins(band_count, [mask, loudness](int b) { return mask[b] * loudness(b); }) /
           sum_over_bins(band_count, loudness);
  }

  BandRows<1> power{};
  float floor = tiny_power;  // added to every power, so that those far below the running level look alike
};

}  // namespace dualmic::neural
