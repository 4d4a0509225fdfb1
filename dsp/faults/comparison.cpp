#include "faults/comparison.h"

#include <algorithm>
#include <numbers>

namespace dualmic::faults {
namespace {

constexpr double nominal_block_seconds = 0.048;
constexpr float block_share = 0.35F;  // in the recent covariance
constexpr float lag_seconds = 1.0F / 16000;
constexpr float unmistakable_arrival = 0.45F;
constexpr float least_turn = 0.3F;

constexpr float audible_range_db = 42;
constexpr float faintest_speech_db = -22;  // of a bin in its strongest band: about -55 dBFS in all
constexpr float loudest_decay_db = 0.05F;  // a block

float fast_db(float power) { return 3.0103F * fast_log2(power + tiny_power); }

std::array<int, band_count + 1> band_edges(const Framing& framing) {
  std::array<int, band_count + 1> edges{};
  std::ranges::transform(band_edges_hz, edges.begin(),
                         [&](double hz) { return static_cast<int>(std::ceil(hz / framing.bin_hz())); });
  return edges;
}

}  // namespace

Comparison::Comparison(const Framing& framing)
    : edges_(band_edges(framing)),
      bins_(edges_.back()),
      bin_hz_(static_cast<float>(framing.bin_hz())),
      frames_per_block_(
          std::max(3 * framing.size / (2 * framing.hop),
                   static_cast<int>(std::lround(nominal_block_seconds / framing.hop_seconds())))),
      block_seconds_(static_cast<float>(frames_per_block_ * framing.hop_seconds())),
      loudest_db_(faintest_speech_db),
      first_power_(bins_),
      second_power_(bins_),
      in_phase_(bins_),
      quadrature_(bins_),
      weight_(bins_),
      weighted_coherence_(bins_),
      block_(bins_),
      recent_(bins_),
      coherence_(padded(bins_) + 1),
      steering_(bins_ * lags) {
  for (int k = 0; k < bins_; ++k) {
    for (int lag = 0; lag < lags; ++lag) {
      const float phase = 2 * std::numbers::pi_v<float> * bin_hz_ * lag_seconds * static_cast<float>(k * lag);
      steering_.set(k * lags + lag, {std::cos(phase), std::sin(phase)});
    }
  }
}

bool Comparison::add(const std::array<Spectrum, 2>& spectra) {
  const float share = 1 / static_cast<float>(++frames_);
  const float kept = frames_ > 1 ? 1 : 0;
  for_each_bin(bins_, [&spectra, share, kept, this](int k) {
    block_.set(k, mix(kept * block_[k], outer_product(spectra[0][k], spectra[1][k]), share));
  });
  if (frames_ < frames_per_block_) {
    return false;
  }
  frames_ = 0;
  measure_bands();
  find_arrival();
  started_ = true;
  return true;
}

void Comparison::measure_bands() {
  for_each_bin(bins_, [this](int k) {
    const Covariance block = block_[k];
    const Covariance recent = mix(recent_[k], block, block_share);
    recent_.set(k, recent);
    const Complex coherence = 1 / std::sqrt(recent.first * recent.second + square(tiny_power)) * recent.cross;
    coherence_.set(k, coherence);
    first_power_[k] = block.first;
    second_power_[k] = block.second;
    in_phase_[k] = block.cross.re;
    quadrature_[k] = block.cross.im / static_cast<float>(std::max(k, 1));
    weight_[k] = trace(recent);
    weighted_coherence_[k] = trace(recent) * norm(coherence);
  });
  loudest_db_ = max(loudest_db_ - loudest_decay_db, faintest_speech_db);
  for (int b = 0; b < band_count; ++b) {
    float first = 0;
    float second = 0;
    float in_phase = 0;
    float quadrature = 0;
    float weight = tiny_power;
    float coherent = 0;
#pragma omp simd reduction(+ : first, second, in_phase, quadrature, weight, coherent)
    for (int k = edges_[b]; k < edges_[b + 1]; ++k) {
      first += first_power_[k];
      second += second_power_[k];
      in_phase += in_phase_[k];
      quadrature += quadrature_[k];
      weight += weight_[k];
      coherent += weighted_coherence_[k];
    }
    Band& band = bands_[b];
    const auto width = static_cast<float>(edges_[b + 1] - edges_[b]);
    const std::array level{fast_db(first / width), fast_db(second / width)};
    if (started_) {
      band.change_db = {level[0] - band.level_db[0], level[1] - band.level_db[1]};
    }
    band.level_db = level;
    const float scale = 1 / std::sqrt(first * second + square(tiny_power));
    band.correlation = scale * in_phase;
    band.small_delay =
        std::copysign(scale, in_phase) * quadrature / (2 * std::numbers::pi_v<float> * bin_hz_);
    band.coherence = coherent / weight;
    const float louder = max(level[0], level[1]);
    loudest_db_ = max(loudest_db_, louder);
    band.audible = louder > loudest_db_ - audible_range_db;
  }
}

void Comparison::find_arrival() {
  // Lags of either sign share their cosines and sines.
  std::array<float, 2 * lags - 1> correlation{};
  dispatch([&correlation, this](auto /*lanes*/) {
    float even[lags] = {};
    float odd[lags] = {};
    for (int k = edges_[0]; k < bins_; ++k) {
      const Complex coherence = coherence_[k];
      const float* cosine = steering_.re.data() + static_cast<std::ptrdiff_t>(k) * lags;
      const float* sine = steering_.im.data() + static_cast<std::ptrdiff_t>(k) * lags;
#pragma omp simd
      for (int lag = 0; lag < lags; ++lag) {
        even[lag] += coherence.re * cosine[lag];
        odd[lag] += coherence.im * sine[lag];
      }
    }
    for (int lag = 0; lag < lags; ++lag) {
      correlation[lags - 1 + lag] = even[lag] + odd[lag];
      correlation[lags - 1 - lag] = even[lag] - odd[lag];
    }
  });
  const auto [lowest, highest] = std::minmax_element(correlation.begin() + 1, correlation.end() - 1);
  const auto peak = *highest >= -*lowest ? highest : lowest;
  const float curvature = peak[-1] - 2 * peak[0] + peak[1];
  const float fraction = curvature != 0 ? clamp((peak[-1] - peak[1]) / (2 * curvature), -1, 1) : 0;
  const auto count = static_cast<float>(bins_ - edges_[0]);
  arrival_ = {(static_cast<float>(peak - correlation.begin() - (lags - 1)) + fraction) * lag_seconds,
              *peak / count, min(*highest, -*lowest) / count};
  if (std::abs(arrival_.strength) < unmistakable_arrival) {
    find_distant_arrival();
  }
}

// A delay beyond the lags shows as a steady turn of phase from bin to bin.
void Comparison::find_distant_arrival() {
  const auto count = static_cast<float>(bins_ - edges_[0]);
  const float turn_re =
      sum_over_bins(bins_, [this](int k) { return (coherence_[k + 1] * conj(coherence_[k])).re; });
  const float turn_im =
      sum_over_bins(bins_, [this](int k) { return (coherence_[k + 1] * conj(coherence_[k])).im; });
  const float turn = std::sqrt(square(turn_re) + square(turn_im)) / count;
  if (std::abs(arrival_.strength) < turn && turn > least_turn) {
    const float delay = std::atan2(turn_im, turn_re) / (2 * std::numbers::pi_v<float> * bin_hz_);
    if (std::abs(delay) > (lags - 2) * lag_seconds) {
      arrival_ = {delay, turn, turn};
    }
  }
}

BassArrival Comparison::bass_arrival(float from_hz, float to_hz) const {
  const int first = std::clamp(static_cast<int>(from_hz / bin_hz_) + 1, edges_[0], bins_ - 1);
  const int last = std::clamp(static_cast<int>(to_hz / bin_hz_), first, bins_ - 1);
  const float radians_per_bin = 2 * std::numbers::pi_v<float> * bin_hz_;
  const auto undoing = [&](int k) {
    const float phase = -radians_per_bin * arrival_.delay * static_cast<float>(k);
    return Complex{std::cos(phase), std::sin(phase)};
  };
  const Complex step = undoing(1);
  Complex turn = (arrival_.strength < 0 ? -1.0F : 1.0F) * undoing(first);
  // Least squares for the slope of what is left of the phase.
  float moment = 0;
  float inertia = tiny_power;
  float magnitude = 0;
  for (int k = first; k <= last; ++k, turn = turn * step) {
    const Complex rest = coherence_[k] * turn;
    const float size = std::sqrt(norm(rest));
    moment += rest.im * static_cast<float>(k);
    inertia += size * static_cast<float>(k * k);
    magnitude += size;
  }
  return {moment / (inertia * radians_per_bin), magnitude / static_cast<float>(last - first + 1)};
}

}  // namespace dualmic::faults
