#include "faults/expectation.h"

#include <algorithm>
#include <numbers>

#include "profile/geometry.h"

namespace dualmic::faults {
namespace {

// A talker who reaches the primary this much sooner may be close to it.
constexpr float close_delay = 1e-4F;
// A profile also holds the capsules' mismatch, which does not turn round with the talker.
constexpr float mismatch_db = 3;

double band_centre(int band) { return std::sqrt(band_edges_hz.at(band) * band_edges_hz.at(band + 1)); }

float advantage_in(const RtfPrior& prior, int band) {
  double power = 0;
  for (const double hz : {band_edges_hz.at(band), band_centre(band), band_edges_hz.at(band + 1)}) {
    const RtfStatistics statistics = statistics_at(prior, hz);
    power += (std::norm(statistics.mean) + statistics.leak()) / 3;
  }
  return static_cast<float>(-db_from_power(power + tiny_power));
}

// Echoes keep the rear capsule from ever being as quiet as its pattern allows.
float capsule_advantage_db(const Settings& settings, const Profile& profile, int band) {
  constexpr double echo_share = 0.03;
  const backtoback::Tuning& capsules = settings.back_to_back;
  double rear_share =
      std::pow(1 - 2 * dipole_share(capsules.pattern, capsules.pattern_corner, band_centre(band)), 2);
  if (const Directivity& measured = profile.directivity; !measured.empty()) {
    const auto above = std::lower_bound(measured.hz.begin(), measured.hz.end() - 1, band_centre(band));
    const std::size_t ahead = (above - measured.hz.begin()) * measured.degrees.size();
    rear_share = std::norm(measured.rear_microphone[ahead]) /
                 (std::norm(measured.front_microphone[ahead]) + tiny_power);
  }
  return static_cast<float>(-db_from_power(std::lerp(rear_share, 1, echo_share)));
}

// The mean slope of the phase over the speech band.
float delay_of(const RtfPrior& prior) {
  constexpr int step_hz = 250;
  std::complex<double> turn;
  for (int hz = step_hz; hz < 3000; hz += step_hz) {
    turn += statistics_at(prior, hz).mean * std::conj(statistics_at(prior, hz + step_hz).mean);
  }
  return static_cast<float>(std::arg(turn) / (2 * std::numbers::pi * step_hz));
}

}  // namespace

Expectation Expectation::from(const Settings& settings, const Profile& profile) {
  Expectation result{.primary = settings.primary_channel};
  const bool measured = !profile.talker.empty();
  if (measured) {
    result.talker_delay = delay_of(profile.talker);
    for (int band = 0; band < band_count; ++band) {
      result.advantage_db[band] = advantage_in(profile.talker, band);
    }
  }
  const auto travel_time = static_cast<float>(settings.mic_spacing / speed_of_sound);
  if (travel_time > 0) {
    result.travel_time = max(travel_time, std::abs(result.talker_delay));
  }

  if (settings.method == Method::back_to_back) {
    result.directed = result.two_sided = true;
    result.talker_delay = measured ? result.talker_delay : travel_time;
    for (int band = 0; band < band_count; ++band) {
      result.advantage_db[band] =
          max(capsule_advantage_db(settings, profile, band), result.advantage_db[band] - mismatch_db);
    }
    return result;
  }
  const bool placed = travel_time > 0 && settings.mvdr.direction >= 0;
  if (placed && !measured) {
    result.talker_delay = travel_time * static_cast<float>(std::cos(radians(settings.mvdr.direction)));
  }
  result.directed = measured || placed;
  result.may_be_close = !result.directed || result.talker_delay > close_delay;
  return result;
}

}  // namespace dualmic::faults
