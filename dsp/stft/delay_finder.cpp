#include "stft/delay_finder.h"

#include <algorithm>
#include <bit>

namespace dualmic {
namespace {

constexpr double highest_hz = 8000;
// Lags in a period of the highest frequency: enough for a parabola to fit the peak.
constexpr unsigned oversampling = 4;

}  // namespace

DelayFinder::DelayFinder(const Framing& framing)
    : bins_(std::min(framing.bins() - 1, static_cast<int>(highest_hz / framing.bin_hz()))),
      lags_(static_cast<int>(std::bit_ceil(oversampling * bins_))),
      lag_seconds_(1 / (lags_ * framing.bin_hz())),
      fft_(lags_),
      cross_(bins_),
      weighted_(2 * lags_),
      correlation_(2 * lags_) {}

void DelayFinder::add(const Spectrum& primary, const Spectrum& secondary) {
  for_each_bin(bins_, [&](int k) { cross_.set(k, cross_[k] + primary[k] * conj(secondary[k])); });
}

double DelayFinder::take(double limit) {
  // Half whitened. Unweighted, the lowest bins would blunt the peak; whitened, faint sounds would count as
  // much as loud ones.
  float* weighted = weighted_.data();
  for_each_bin(bins_, [this, weighted](int k) {
    const float weight = 1 / std::sqrt(std::sqrt(norm(cross_[k]) + square(tiny_power)));
    weighted[2L * k] = weight * cross_.re[k];
    weighted[2L * k + 1] = weight * cross_.im[k];
  });
  cross_.fill({});
  fft_.transform(weighted_, correlation_);

  const auto at = [this](int lag) { return correlation_[2L * (lag & (lags_ - 1))]; };
  const int reach = std::min(static_cast<int>(std::ceil(limit / lag_seconds_)), lags_ / 4);
  int best = 0;
  for (int lag = -reach; lag <= reach; ++lag) {
    best = at(lag) > at(best) ? lag : best;
  }
  const double fraction = parabola_peak(at(best - 1), at(best), at(best + 1));
  return std::clamp((best + fraction) * lag_seconds_, -limit, limit);
}

}  // namespace dualmic
