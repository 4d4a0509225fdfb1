#include "faults/channel_comparison.h"

#include "faults/thresholds.h"

namespace dualmic::faults {
namespace {

constexpr float empty_band = 1e-5F;  // of a channel's power; below this a band may hold only rounding errors
constexpr float usual_voice_share = 0.4F;
constexpr double usual_check_seconds = 0.016;  // shorter hops are not all checked
constexpr float settled_checks = 1000;

}  // namespace

ChannelComparison::ChannelComparison(const Framing& framing)
    : hops_per_check_(
          std::max(static_cast<int>(std::lround(usual_check_seconds / framing.hop_seconds())), 1)),
      check_seconds_(static_cast<float>(hops_per_check_ * framing.hop_seconds())) {
  for (int edge = 0; edge <= band_count; ++edge) {
    edges_[edge] = static_cast<int>(std::lround(band_edges_hz[edge] / framing.bin_hz()));
  }
}

Covariance ChannelComparison::band_sum(const Spectra& spectra, int band) const {
  const int start = edges_[band] & -max_lanes;
  const auto sum = [&, start, first = edges_[band] - start,
                    end = edges_[band + 1] - start](const auto& part) {
    return sum_over_bins(end, [&, start, first, end](int k) {
      const float value = part(outer_product(spectra[0][start + k], spectra[1][start + k]));
      return static_cast<unsigned>(k - first) < static_cast<unsigned>(end - first) ? value : 0;
    });
  };
  return {sum([](Covariance c) { return c.first; }),
          sum([](Covariance c) { return c.second; }),
          {sum([](Covariance c) { return c.cross.re; }), sum([](Covariance c) { return c.cross.im; })}};
}

bool ChannelComparison::observe(const Spectra& spectra, const Voiced& voiced) {
  if (hops_-- > 0) {
    return false;
  }
  hops_ = hops_per_check_ - 1;
  checks_ = min(checks_ + 1, settled_checks);
  // A plain mean, until an average has had the time to fill.
  const auto share = [this](float seconds) { return max(check_seconds_ / seconds, 1 / checks_); };

  std::array<Covariance, band_count> bands;
  std::array<BandValues, 2> power{};
  std::array<float, 2> total{};
  for (int band = 0; band < band_count; ++band) {
    bands[band] = band_sum(spectra, band);
    total[0] += power[0][band] = bands[band].first + tiny_power;
    total[1] += power[1][band] = bands[band].second + tiny_power;
  }
  float difference = 0;
  float coherence = 0;
  for (int band = 0; band < band_count; ++band) {
    const float first = power[0][band];
    const float second = power[1][band];
    const Complex unit = (1 / (std::sqrt(first) * std::sqrt(second))) * bands[band].cross;
    const bool empty = first < empty_band * total[0] && second < empty_band * total[1];
    difference = max(difference, empty ? 0 : 1 - square(unit.re));
    coherence_[band] = mix(coherence_[band], unit, share(thresholds.coherence_seconds));
    correlation_[band] = mix(correlation_[band], (2 / (first + second)) * bands[band].cross,
                             check_seconds_ / thresholds.phase_seconds);
    coherence = max(coherence, norm(coherence_[band]));
  }
  difference_ = mix(difference_, difference, share(thresholds.likeness_seconds));
  for (const int channel : {0, 1}) {
    levels_[channel].observe(power[channel], check_seconds_);
  }
  unrelated_ = thresholds.unrelated(unrelated_, coherence);
  compare_sound(voiced);
  return true;
}

// Pauses change nothing, so a verdict stands until somebody speaks again.
void ChannelComparison::compare_sound(const Voiced& voiced) {
  const auto& [first, second] = levels_;
  const auto [in_first, in_second] = voiced.value_or(std::array{usual_voice_share, usual_voice_share});
  const float sounding =
      voiced ? ramp(max(in_first, in_second), thresholds.least_voice_share, thresholds.sure_voice_share)
             : max(first.active(), second.active());
  const float seconds = check_seconds_ * sounding;
  if (seconds == 0) {
    return;
  }
  sound_.seconds = min(sound_.seconds + seconds, thresholds.sound_seconds);
  const float share = seconds / sound_.seconds;
  sound_.voiced = {mix(sound_.voiced[0], in_first, share), mix(sound_.voiced[1], in_second, share)};
  sound_.level_db = mix(sound_.level_db, first.level_db() - second.level_db(), share);
  sound_.floor_db = mix(sound_.floor_db, first.floor_db() - second.floor_db(), share);
  sound_.room_db = mix(sound_.room_db, first.room_db() - second.room_db(), share);
  sound_.power_db = mix(sound_.power_db, first.power_db() - second.power_db(), share);
  sound_.tilt_db = mix(sound_.tilt_db, first.tilt_db() - second.tilt_db(), share);
}

}  // namespace dualmic::faults
