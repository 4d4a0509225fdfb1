#include "mask/neural/bands.h"

namespace dualmic::learned {
namespace {

constexpr int narrow_bands = 40;
constexpr double narrow_hz = 31.25;
constexpr double top_hz = 256.5 * narrow_hz;

double lower_edge_hz(int band) {
  constexpr double knee_hz = (narrow_bands + 0.5) * narrow_hz;
  const double above_knee = static_cast<double>(band - narrow_bands) / (band_count - narrow_bands);
  return band < narrow_bands ? (band + 0.5) * narrow_hz : knee_hz * std::pow(top_hz / knee_hz, above_knee);
}

double centre_hz(int band) { return (lower_edge_hz(band) + lower_edge_hz(band + 1)) / 2; }

// The fields of a band, taken together as one vector.
using PowerVector [[gnu::vector_size(sizeof(BandPowers)), gnu::may_alias]] = float;
using GainVector [[gnu::vector_size(sizeof(BandGains)), gnu::may_alias]] = float;

}  // namespace

Bands::Bands(const Framing& framing)
    : covered_(std::min(static_cast<int>(top_hz / framing.bin_hz()) + 1, framing.bins())),
      bin_powers_(padded(covered_)),
      bin_gains_(padded(covered_)) {
  const auto first_bin_from = [&](double hz) {
    return std::min(static_cast<int>(std::ceil(hz / framing.bin_hz())), covered_);
  };
  for (int band = 0; band < band_count; ++band) {
    int first = first_bin_from(lower_edge_hz(band));
    int end = first_bin_from(lower_edge_hz(band + 1));
    if (first == end) {  // narrower than a bin, or above half the rate
      first = std::min(static_cast<int>(std::lround(centre_hz(band) / framing.bin_hz())), covered_ - 2);
      end = first + 1;
    }
    ranges_[band] = {first, end, 1 / static_cast<float>(end - first)};
  }
  for (int k = 0, below = 0; k < covered_; ++k) {
    const double hz = k * framing.bin_hz();
    while (below < band_count - 2 && centre_hz(below + 1) <= hz) {
      ++below;
    }
    const double share = (hz - centre_hz(below)) / (centre_hz(below + 1) - centre_hz(below));
    between_.push_back({below, clamp(static_cast<float>(share), 0, 1)});
  }
}

void Bands::measure(const Evidence& evidence, Powers& powers) {
  const Beam& beam = evidence.beam;
  const Spectrum& y1 = evidence.reference;
  const Bins& spatial = evidence.spatial_probability != nullptr ? *evidence.spatial_probability : beam.leak;
  for_each_bin(covered_, [&, bins = bin_powers_.data()](int k) {
    const float reference = norm(y1[k]);
    const Complex expected = beam.rtf[k] * y1[k];
    const Complex cross = beam.blocked[k] * conj(expected);
    // All loads come before the stores, or the stores are not vectorised as a group.
    const float output = norm(beam.output[k]);
    const float blocked = norm(beam.blocked[k]);
    const float leak = beam.leak[k] * reference;
    const float probable = spatial[k] * reference;
    bins[k].output = output;
    bins[k].blocked = blocked;
    bins[k].reference = reference;
    bins[k].expected = norm(expected);
    bins[k].leak = leak;
    bins[k].cross_re = cross.re;
    bins[k].cross_im = cross.im;
    bins[k].spatial = probable;
  });
  const auto* bins = reinterpret_cast<const PowerVector*>(bin_powers_.data());
  auto* bands = reinterpret_cast<PowerVector*>(powers.data());
  dispatch([this, bins, bands](auto /*lanes*/) {
    for (int band = 0; band < band_count; ++band) {
      const Range range = ranges_[band];
      PowerVector sum = bins[range.first];
      for (int k = range.first + 1; k < range.end; ++k) {
        sum += bins[k];
      }
      bands[band] = sum * range.weight;
    }
  });
}

void Bands::spread(const std::array<BandGains, band_count>& bands, Gains& gains) {
  const auto* from = reinterpret_cast<const GainVector*>(bands.data());
  auto* to = reinterpret_cast<GainVector*>(bin_gains_.data());
  dispatch([from, to, between = between_.data(), count = covered_](auto /*lanes*/) {
    for (int k = 0; k < count; ++k) {
      const auto [below, share] = between[k];
      to[k] = from[below] + share * (from[below + 1] - from[below]);
    }
  });
  for_each_bin(covered_, [&, bins = bin_gains_.data()](int k) {
    const auto [talker, beam_share, voice, gain] = bins[k];
    gains.talker[k] = talker;
    gains.beam_share[k] = beam_share;
    gains.voice[k] = voice;
    gains.gain[k] = gain;
  });
}

}  // namespace dualmic::learned
