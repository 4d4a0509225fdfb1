#include "tools/analysis/sound_field.h"

#include <algorithm>
#include <numbers>

#include "stft/delay_finder.h"

namespace dualmic::offline {
namespace {

constexpr double lowest_hz = 100;
constexpr double bass_hz = 300;
constexpr double treble_hz = 1000;
constexpr double highest_hz = 3900;
constexpr double recent_share = 0.15;
constexpr double onset_ratio = 3;

constexpr double longest_delay = 0.004;  // 1.4 m
constexpr double least_correlation = 0.15;

constexpr double smallest_spacing = 0.005;
constexpr double spacing_ratio = 1.02;
constexpr int spacing_steps = 250;  // up to 0.7 m
constexpr double least_diffuse_share = 0.25;
constexpr double largest_diffuse_difference_db = 6;

constexpr double two_pi = 2 * std::numbers::pi;

}  // namespace

void SoundField::Sums::add(Complex y1, Complex y2, double weight) {
  const Complex product = y1 * conj(y2);
  first += weight * norm(y1);
  second += weight * norm(y2);
  cross += weight * std::complex<double>(product.re, product.im);
}

std::complex<double> SoundField::Sums::coherence() const {
  return first > 0 && second > 0 ? cross / std::sqrt(first * second) : 0;
}

SoundField::SoundField(const Framing& framing)
    : framing_(framing),
      bin_hz_(framing.bin_hz()),
      first_bin_(static_cast<std::size_t>(std::ceil(lowest_hz / bin_hz_))),
      recent_power_(static_cast<std::size_t>(highest_hz / bin_hz_)),
      onsets_(recent_power_.size()),
      decays_(recent_power_.size()) {}

void SoundField::add(const std::array<Spectrum, 2>& spectra) {
  for (std::size_t k = first_bin_; k < recent_power_.size(); ++k) {
    const Complex y1 = spectra[0][static_cast<int>(k)];
    const Complex y2 = spectra[1][static_cast<int>(k)];
    const double power = norm(y1) + norm(y2) + tiny_power;
    double& recent = recent_power_[k];
    if (power > onset_ratio * recent) {
      onsets_[k].add(y1, y2, 1);
    }
    // A weight that depended on this frame's power would bias the coherence.
    if (power < 2 * onset_ratio * recent) {
      decays_[k].add(y1, y2, 1 / recent);
    }
    recent += recent_share * (power - recent);
  }
}

double SoundField::level_difference_db(const std::vector<Sums>& sums, double from_hz, double to_hz) const {
  double first = tiny_power;
  double second = tiny_power;
  for (std::size_t k = first_bin_; k < sums.size(); ++k) {
    if (hz(k) >= from_hz && hz(k) < to_hz) {
      first += sums[k].first;
      second += sums[k].second;
    }
  }
  return db_from_power(second / first);
}

double SoundField::correlation_at(double delay) const {
  double sum = 0;
  for (std::size_t k = first_bin_; k < onsets_.size(); ++k) {
    sum += (onsets_[k].coherence() * std::polar(1.0, -two_pi * hz(k) * delay)).real();
  }
  return sum / static_cast<double>(onsets_.size() - first_bin_);
}

double SoundField::find_delay(float polarity) const {
  Spectrum coherence(framing_.bins());
  for (std::size_t k = first_bin_; k < onsets_.size(); ++k) {
    const auto value = static_cast<std::complex<float>>(onsets_[k].coherence());
    coherence.set(static_cast<int>(k), {value.real(), value.imag()});
  }
  DelayFinder finder(framing_);
  finder.add(coherence, Spectrum(framing_.bins(), {polarity, 0}));
  return finder.take(longest_delay);
}

// Least squares for: coherence = direct * exp(j w delay) + diffuse * sinc(w spacing / c).
std::optional<double> SoundField::fit_spacing(double delay, double polarity) const {
  std::optional<double> best;
  double best_fit = 0;
  for (int step = 0; step < spacing_steps; ++step) {
    const double spacing = smallest_spacing * std::pow(spacing_ratio, step);
    double count = 0;
    double overlap = 0;
    double diffuse_energy = 0;
    double on_direct = 0;
    double on_diffuse = 0;
    for (std::size_t k = first_bin_; k < decays_.size(); ++k) {
      const std::complex<double> coherence = polarity * decays_[k].coherence();
      const std::complex<double> direct = std::polar(1.0, two_pi * hz(k) * delay);
      const double angle = two_pi * hz(k) * spacing / speed_of_sound;
      const double diffuse = std::sin(angle) / angle;
      count += 1;
      overlap += direct.real() * diffuse;
      diffuse_energy += diffuse * diffuse;
      on_direct += (coherence * std::conj(direct)).real();
      on_diffuse += coherence.real() * diffuse;
    }
    const double determinant = count * diffuse_energy - overlap * overlap;
    const double direct = std::max((on_direct * diffuse_energy - on_diffuse * overlap) / determinant, 0.0);
    const double diffuse = (on_diffuse - direct * overlap) / diffuse_energy;
    const double fit = direct * on_direct + diffuse * on_diffuse;
    if (fit > best_fit) {
      best_fit = fit;
      best = diffuse > least_diffuse_share && diffuse < 1.2 ? std::optional(spacing) : std::nullopt;
    }
  }
  return best;
}

FieldEstimate SoundField::estimate() const {
  FieldEstimate result{.level_difference_db = level_difference_db(onsets_, lowest_hz, treble_hz),
                       .tilt_db = level_difference_db(onsets_, treble_hz, highest_hz) -
                                  level_difference_db(onsets_, lowest_hz, bass_hz)};
  double peak = 0;
  double delay = 0;
  for (const float polarity : {1.0F, -1.0F}) {
    const double candidate = find_delay(polarity);
    if (const double correlation = correlation_at(candidate); polarity * correlation > std::abs(peak)) {
      peak = correlation;
      delay = candidate;
    }
  }
  if (std::abs(peak) >= least_correlation) {
    result.delay = delay;
    result.inverted = peak < 0;
    // A talker right at one microphone drowns the room, which both would hear alike.
    if (std::abs(level_difference_db(decays_, lowest_hz, highest_hz)) < largest_diffuse_difference_db) {
      result.spacing = fit_spacing(delay, peak < 0 ? -1 : 1);
    }
  }
  return result;
}

}  // namespace dualmic::offline
