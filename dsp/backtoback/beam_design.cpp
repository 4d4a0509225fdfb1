#include "backtoback/beam_design.h"

#include <algorithm>

#include "core/covariance.h"

namespace dualmic::backtoback {
namespace {

constexpr double directivity_lost_in_bass = 0.6;
constexpr int sector_points = 4;
// The variance of a gain error that is spread evenly over 3 dB either way.
constexpr float mismatch_variance = 0.04F;
// For a talker at arm's length in a living room: reverberant over direct power at an omni microphone.
constexpr float reverberation = 0.5F;
// The epsilon of R_rear + epsilon I, relative to the rejected sound at the microphone that faces it.
constexpr float loading = 0.003F;

// Sound from one side, with Y1 the microphone that faces it.
struct Sector {
  Complex rtf;        // straight ahead
  Covariance spread;  // over the beam's width, with unit power in Y1
  float leak;
};

Complex narrowed(std::complex<double> z) {
  return {static_cast<float>(z.real()), static_cast<float>(z.imag())};
}
Covariance mirrored(Covariance c) { return {c.second, c.first, conj(c.cross)}; }
Covariance normalised(Covariance c) { return (1 / (c.first + tiny_power)) * c; }

double dipole_share(const DesignSettings& settings, double hz) {
  const double corner = settings.pattern_corner;
  const double bass = corner > 0 ? corner * corner / (corner * corner + hz * hz) : 0;
  return (1 - settings.pattern) * (1 - directivity_lost_in_bass * bass);
}

double phase_across(const DesignSettings& settings, double hz) {
  return 2 * std::numbers::pi * hz * settings.spacing / speed_of_sound;
}

// The capsules in a spherically diffuse field of unit power.
Covariance diffuse_field(const DesignSettings& settings, double hz) {
  const double dipole = dipole_share(settings, hz);
  const double omni = 1 - dipole;
  const double x = std::max(phase_across(settings, hz), 1e-3);
  const double mean = std::sin(x) / x;                               // of exp(j x cos)
  const double squared = mean + 2 * (std::cos(x) - mean) / (x * x);  // of cos^2 exp(j x cos)
  const auto power = static_cast<float>(omni * omni + dipole * dipole / 3);
  return {power, power, narrowed(omni * omni * mean - dipole * dipole * squared)};
}

// A sector whose responses are free of reverberation and mismatch, so that its leak must allow for both.
Sector anechoic_sector(Covariance ahead, Covariance spread, Covariance diffuse) {
  const Complex rtf = conj(normalised(ahead).cross);
  const Covariance heard = normalised(mix(normalised(spread), diffuse, reverberation / (1 + reverberation)));
  return {rtf, normalised(spread), blocked_power(heard, rtf) + mismatch_variance * norm(rtf)};
}

Sector modelled_sector(const DesignSettings& settings, double hz) {
  const auto source_at = [&](double degrees) {
    const auto [front, rear] = capsule_responses(settings, hz, degrees);
    return outer_product(front, rear);
  };
  Covariance spread;
  for (int i = 0; i < sector_points; ++i) {
    const double degrees = settings.beam_width / 2 * (i + 0.5) / sector_points;
    spread = mix(spread, source_at(degrees), 1 / static_cast<float>(i + 1));
  }
  return anechoic_sector(source_at(0), spread, diffuse_field(settings, hz));
}

Sector calibrated_sector(const RtfPrior& prior, double hz) {
  const RtfStatistics statistics = statistics_at(prior, hz);
  const Complex rtf = narrowed(statistics.mean);
  const auto leak = static_cast<float>(statistics.leak());
  return {rtf, {1, norm(rtf) + leak, conj(rtf)}, leak};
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

Sides<Sector> sectors(const Profile& profile, const DesignSettings& settings, double hz) {
  const Directivity& directivity = profile.directivity;
  if (!directivity.empty() && hz <= directivity.hz.back()) {
    return {interpolated_sector(directivity, hz, 0, settings.beam_width),
            interpolated_sector(directivity, hz, 180, settings.beam_width)};
  }
  const Sector front =
      profile.talker.empty() ? modelled_sector(settings, hz) : calibrated_sector(profile.talker, hz);
  return {front, profile.rear_talker.empty() ? front : calibrated_sector(profile.rear_talker, hz)};
}

// White-noise gain is 1 / n + n |canceller - quietest|^2, with n = 1 + |rtf|^2: a disc of allowed cancellers.
Complex limit_noise_gain(Complex canceller, Complex rtf, double max_noise_gain) {
  const float n = 1 + norm(rtf);
  const Complex quietest = (-1 / n) * conj(rtf);
  const float allowed = (static_cast<float>(power_from_db(max_noise_gain)) - 1 / n) / n;
  return mix(quietest, canceller, min(std::sqrt(allowed / (norm(canceller - quietest) + tiny_power)), 1));
}

// Eqs. 2 and 3. With r the highest ratio of kept to rejected power, r R_rejected - R_kept is singular, and
// the beam that passes none of it is the top generalised eigenvector.
BeamDesign design_beam(const Sector& kept, const Sector& rejected, double max_noise_gain) {
  const Covariance wanted = kept.spread;
  Covariance unwanted = mirrored(rejected.spread);
  unwanted.first += loading;
  unwanted.second += loading;
  const float half_sum = (wanted.first * unwanted.second + wanted.second * unwanted.first) / 2 -
                         (wanted.cross * conj(unwanted.cross)).re;
  const float root = std::sqrt(max(square(half_sum) - determinant(wanted) * determinant(unwanted), 0));
  const Covariance singular = (half_sum + root) / determinant(unwanted) * unwanted - wanted;
  const Complex canceller =
      (1 / (blocked_power(singular, kept.rtf) + 1e-6F)) * (singular.cross - singular.first * conj(kept.rtf));
  return {kept.rtf, limit_noise_gain(canceller, kept.rtf, max_noise_gain), kept.leak};
}

}  // namespace

DesignSettings DesignSettings::from(const Settings& settings) {
  const Tuning& tuning = settings.back_to_back;
  return {settings.mic_spacing, tuning.pattern, tuning.pattern_corner, tuning.beam_width,
          tuning.max_noise_gain};
}

Sides<Complex> capsule_responses(const DesignSettings& settings, double hz, double degrees) {
  const double dipole = dipole_share(settings, hz);
  const double cosine = std::cos(radians(degrees));
  const std::complex<double> lead = std::polar(1.0, phase_across(settings, hz) * cosine / 2);
  return {narrowed((1 - dipole + dipole * cosine) * lead),
          narrowed((1 - dipole - dipole * cosine) * std::conj(lead))};
}

Sides<BeamDesign> design_beams(const Profile& profile, const DesignSettings& settings, double hz) {
  const auto [front, rear] = sectors(profile, settings, hz);
  return {design_beam(front, rear, settings.max_noise_gain),
          design_beam(rear, front, settings.max_noise_gain)};
}

}  // namespace dualmic::backtoback
