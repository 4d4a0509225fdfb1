#include "core/noise_floor.h"

namespace dualmic {
namespace {

constexpr float typical_snr = 31.6F;
constexpr float stuck_presence = 0.99F;
constexpr double power_seconds = 0.15;
constexpr double presence_seconds = 0.15;
constexpr double first_seconds = 0.08;
constexpr float first_share = 0.5F;  // of their power is taken for noise, since they may be speech

}  // namespace

NoiseFloor::NoiseFloor(const Framing& framing)
    : rate_(smoothing(framing.hop_seconds(), power_seconds)),
      presence_rate_(smoothing(framing.hop_seconds(), presence_seconds)),
      first_frames_(static_cast<int>(first_seconds / framing.hop_seconds())),
      power_(framing.bins()),
      mean_presence_(framing.bins()) {}

void NoiseFloor::track(const Spectrum& spectrum, int bins) {
  const bool starting = frames_ < first_frames_;
  frames_ += starting ? 1 : 0;
  const float rate = starting ? 1 / static_cast<float>(frames_) : rate_;
  const float trust = starting ? 0 : 1;
  for_each_bin(bins, [&, rate, trust, presence_rate = presence_rate_](int k) {
    const float power = mix(first_share, 1, trust) * norm(spectrum[k]);
    const float snr = power / (power_[k] + tiny_power);
    const float presence =
        trust / (1 + (1 + typical_snr) * fast_exp(snr * (-typical_snr / (1 + typical_snr))));
    const float mean_presence = mix(mean_presence_[k], presence, presence_rate);
    // A bin that is never quiet must still learn, or a rise in noise would freeze it.
    const float doubted = min(presence, mean_presence > stuck_presence ? stuck_presence : 1);
    power_[k] = mix(power_[k], power, rate * (1 - doubted));
    mean_presence_[k] = mean_presence;
  });
}

}  // namespace dualmic
