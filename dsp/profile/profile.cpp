#include "profile/profile.h"

#include <algorithm>
#include <cmath>

namespace dualmic {
namespace {

RtfCovariance mix(const RtfCovariance& from, const RtfCovariance& to, double share) {
  return {std::lerp(from.real, to.real, share), std::lerp(from.cross, to.cross, share),
          std::lerp(from.imaginary, to.imaginary, share)};
}

RtfStatistics extrapolated(const RtfPrior& prior, double hz) {
  // The top quarter gives the level, the leak and, from the phase steps between points, the delay.
  const std::size_t first = prior.size() * 3 / 4;
  const auto count = static_cast<double>(prior.size() - first);
  double power = 0;
  double leak = 0;
  std::complex<double> turn;
  for (std::size_t i = first; i < prior.size(); ++i) {
    power += std::norm(prior[i].mean) / count;
    leak += prior[i].leak() / count;
    turn += i > first ? prior[i].mean * std::conj(prior[i - 1].mean) : 0;
  }
  const RtfStatistics& last = prior.back();
  const double phase_per_hz = count > 1 ? std::arg(turn) * (count - 1) / (last.hz - prior[first].hz) : 0;
  const double trust = last.hz / hz;
  const double between = (power * (1 - trust * trust) + leak / 2) / 2;
  return {hz,
          std::polar(trust * std::sqrt(power), std::arg(last.mean) + phase_per_hz * (hz - last.hz)),
          {between, 0, between},
          {leak / 4, 0, leak / 4}};
}

}  // namespace

RtfStatistics statistics_at(const RtfPrior& prior, double hz) {
  const auto above = std::ranges::lower_bound(prior, hz, {}, &RtfStatistics::hz);
  if (above == prior.end()) {
    return extrapolated(prior, hz);
  }
  if (above == prior.begin()) {
    return *above;
  }
  const RtfStatistics& below = *(above - 1);
  const double share = (hz - below.hz) / (above->hz - below.hz);
  return {hz, below.mean + share * (above->mean - below.mean), mix(below.between, above->between, share),
          mix(below.within, above->within, share)};
}

}  // namespace dualmic
