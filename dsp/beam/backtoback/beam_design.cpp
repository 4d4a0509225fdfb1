#include "beam/backtoback/beam_design.h"

#include <algorithm>

#include "beam/backtoback/capsule_model.h"

namespace dualmic::backtoback {
namespace {

Complex narrowed(std::complex<double> z) {
  return {static_cast<float>(z.real()), static_cast<float>(z.imag())};
}

Sector calibrated_sector(const RtfPrior& prior, double hz) {
  const RtfStatistics statistics = statistics_at(prior, hz);
  const Complex rtf = narrowed(statistics.mean);
  const auto leak = static_cast<float>(statistics.leak());
  return {rtf, {1, norm(rtf) + leak, conj(rtf)}, leak};
}

// The least sensitivity, relative to the facing capsule, that the opposite one can have had in a calibration:
// it never hears the talker louder, and directivity in the treble means some in the bass.
float least_mismatch(const RtfPrior& prior) {
  const auto level_at = [&](std::initializer_list<double> frequencies) {
    float power = tiny_power;
    for (const double hz : frequencies) {
      power += calibrated_sector(prior, hz).spread.second;
    }
    return std::sqrt(power / static_cast<float>(frequencies.size()));
  };
  const float bass = level_at({150, 200, 250, 300});
  const float treble = level_at({1500, 2000, 2500, 3000});
  return bass * std::sqrt(max(bass / treble, 1));
}

// At one of the measured frequencies. `centre` is 0 or 180 degrees.
Sector measured_sector(const Directivity& directivity, std::size_t row, double centre, double beam_width) {
  const std::size_t angles = directivity.degrees.size();
  const auto distance = [&](double degrees) { return std::abs(std::remainder(degrees - centre, 360)); };
  const double nearest = distance(std::ranges::min(directivity.degrees, {}, distance));
  const auto mean_within = [&](double degrees) {
    Covariance mean;
    float count = 0;
    for (std::size_t angle = 0; angle < angles; ++angle) {
      if (distance(directivity.degrees[angle]) <= std::max(degrees, nearest)) {
        const Covariance source = outer_product(narrowed(directivity.front_microphone[row * angles + angle]),
                                                narrowed(directivity.rear_microphone[row * angles + angle]));
        mean = mix(mean, source, 1 / ++count);
      }
    }
    return centre == 0 ? mean : mirrored(mean);
  };
  const Covariance ahead = mean_within(0);
  return anechoic_sector(ahead, mean_within(beam_width / 2),
                         (1 / (ahead.first + tiny_power)) * mean_within(180));
}

// Interpolates between sectors, not responses, whose common delay may turn the phase fast.
Sector interpolated_sector(const Directivity& directivity, double hz, double centre, double beam_width) {
  const auto above =
      static_cast<std::size_t>(std::ranges::lower_bound(directivity.hz, hz) - directivity.hz.begin());
  const Sector high = measured_sector(directivity, above, centre, beam_width);
  if (above == 0) {
    return high;
  }
  const Sector low = measured_sector(directivity, above - 1, centre, beam_width);
  const auto share = static_cast<float>((hz - directivity.hz[above - 1]) /
                                        (directivity.hz[above] - directivity.hz[above - 1]));
  return {mix(low.rtf, high.rtf, share), mix(low.spread, high.spread, share),
          dualmic::mix(low.leak, high.leak, share)};
}

}  // namespace

Sides<Sector> sectors(const Profile& profile, const DesignSettings& settings, double hz) {
  const Directivity& directivity = profile.directivity;
  if (!directivity.empty() && hz <= directivity.hz.back()) {
    return {interpolated_sector(directivity, hz, 0, settings.beam_width),
            interpolated_sector(directivity, hz, 180, settings.beam_width)};
  }
  if (!directivity.empty() && profile.talker.empty()) {
    // Above the table, the capsules are still as unequal as it shows.
    const Sector model = CapsuleModel(settings).sector(static_cast<float>(hz));
    const float mismatch = profile_mismatch(profile);
    return {with_opposite_gain(model, mismatch), with_opposite_gain(model, 1 / mismatch)};
  }
  const Sector front = profile.talker.empty() ? CapsuleModel(settings).sector(static_cast<float>(hz))
                                              : calibrated_sector(profile.talker, hz);
  return {front, profile.rear_talker.empty() ? front : calibrated_sector(profile.rear_talker, hz)};
}

float profile_mismatch(const Profile& profile) {
  if (!profile.directivity.empty()) {
    const Directivity& directivity = profile.directivity;
    const double hz = std::min(directivity.hz.back(), 1000.0);
    return std::sqrt(interpolated_sector(directivity, hz, 0, 360).spread.second);
  }
  if (profile.talker.empty()) {
    return 1;
  }
  const float least = least_mismatch(profile.talker);
  return profile.rear_talker.empty() ? max(least, 1) : std::sqrt(least / least_mismatch(profile.rear_talker));
}

Sides<float> sector_gains(const Profile& profile, float mismatch) {
  if (!profile.directivity.empty() || !(profile.talker.empty() || profile.rear_talker.empty())) {
    const float change = mismatch / profile_mismatch(profile);
    return {change, 1 / change};
  }
  float in_takes = 1;
  if (!profile.talker.empty()) {
    // Front takes alone only bound their mismatch. Within the bounds it is taken to be the present one.
    in_takes = clamp(mismatch, least_mismatch(profile.talker), profile_mismatch(profile));
  }
  const float front = mismatch / in_takes;
  return {front, profile.rear_talker.empty() ? front / square(mismatch) : 1};
}

DesignSettings DesignSettings::from(const Settings& settings) {
  const Tuning& tuning = settings.back_to_back;
  return {settings.mic_spacing, tuning.pattern, tuning.pattern_corner, tuning.beam_width,
          tuning.max_noise_gain};
}

Sides<BeamDesign> design_beams(const Profile& profile, const DesignSettings& settings, double hz) {
  const auto [front, rear] = sectors(profile, settings, hz);
  const Sides<float> gains = sector_gains(profile, profile_mismatch(profile));
  return design_pair({with_opposite_gain(front, gains.front), with_opposite_gain(rear, gains.rear)},
                     static_cast<float>(power_from_db(settings.max_noise_gain)));
}

}  // namespace dualmic::backtoback
