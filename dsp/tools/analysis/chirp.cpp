#include "tools/analysis/chirp.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/error.h"
#include "tools/analysis/fourier.h"
#include "tools/analysis/metrics.h"
#include "tools/analysis/resample.h"
#include "tools/analysis/synchronise.h"

namespace dualmic::offline {
namespace {

constexpr double pi = std::numbers::pi;
constexpr int grid_hz = 100;
constexpr double highest_hz = 20000;
constexpr double usable_band = 0.45;  // of the sample rate
constexpr double lead_seconds = 0.002;
// Of the direct sound's power over the mean; speech and noise reach a few hundred.
constexpr double min_prominence = 1000;

// Rises smoothly from 0 to 1 as `share` does.
double fade(double share) { return 0.5 - 0.5 * std::cos(pi * std::clamp(share, 0.0, 1.0)); }

void require_unclipped(const Stereo& recording) {
  constexpr int tolerated = 20;
  const auto full_scale = [](float sample) { return std::abs(std::abs(sample) - 1) < 1e-4F; };
  if (std::ranges::count_if(recording.samples, full_scale) > tolerated) {
    throw Error("the recording is clipped; play the chirp more quietly");
  }
}

// Circular: negative delays lie at the end.
std::vector<double> deconvolve(RealFft& fft, const HalfSpectrum& chirp, double floor, const Mono& recording) {
  HalfSpectrum spectrum = fft.forward(recording);
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    spectrum[k] *= std::conj(chirp[k]) / (std::norm(chirp[k]) + floor);
  }
  return fft.inverse(spectrum);
}

std::ptrdiff_t direct_sound(const std::vector<double>& front, const std::vector<double>& rear) {
  std::vector<double> power(front.size());
  std::ranges::transform(front, rear, power.begin(), [](double a, double b) { return a * a + b * b; });
  const auto peak = std::ranges::max_element(power);
  if (*peak * static_cast<double>(power.size()) <= min_prominence * std::reduce(power.begin(), power.end())) {
    throw Error("the chirp is not in this recording, or is lost in noise");
  }
  return peak - power.begin();
}

}  // namespace

// One sweep serves every rate, since it is played at one and may be recorded at another.
Mono measurement_chirp(int rate) {
  constexpr int own_rate = 48000;
  constexpr double seconds = 2;
  constexpr double silence_seconds = 0.25;
  constexpr double fade_seconds = 0.01;
  constexpr double from_hz = 40;
  constexpr double to_hz = 22000;
  const double time_constant = seconds / std::log(to_hz / from_hz);
  Mono chirp(static_cast<std::size_t>((seconds + 2 * silence_seconds) * own_rate));
  for (std::size_t i = 0; i < chirp.size(); ++i) {
    const double t = static_cast<double>(i) / own_rate - silence_seconds;
    const double envelope = 0.5 * fade(std::min(t, seconds - t) / fade_seconds);
    chirp[i] = static_cast<float>(envelope *
                                  std::sin(2 * pi * from_hz * time_constant * std::expm1(t / time_constant)));
  }
  return resample(chirp, own_rate, rate);
}

Responses measure_chirp(std::span<const float> chirp, const Stereo& recording, double gate_seconds) {
  require_unclipped(recording);
  const double chirp_energy = energy(chirp);
  if (chirp_energy == 0) {
    throw Error("the chirp is silent");
  }
  RealFft fft(chirp.size() + recording.frames());
  const HalfSpectrum played = fft.forward(chirp);
  // The energy is also the mean power of a bin.
  const std::vector<double> front = deconvolve(fft, played, 1e-3 * chirp_energy, recording.channel(0));
  const std::vector<double> rear = deconvolve(fft, played, 1e-3 * chirp_energy, recording.channel(1));
  const std::ptrdiff_t peak = direct_sound(front, rear);
  const std::ptrdiff_t delay =
      peak < static_cast<std::ptrdiff_t>(recording.frames()) ? peak : peak - std::ssize(front);
  if (energy(slice(chirp, -delay, recording.frames())) < 0.99 * chirp_energy) {
    throw Error("the recording misses the start or the end of the chirp");
  }

  const double rate = recording.rate;
  Responses responses;
  for (int hz = grid_hz; hz <= std::min(highest_hz, usable_band * rate); hz += grid_hz) {
    responses[hz] = {};
  }
  for (auto i = -std::lround(lead_seconds * rate); static_cast<double>(i) < gate_seconds * rate; ++i) {
    const double t = static_cast<double>(i) / rate;
    const double gate = fade(2 + 2 * t / lead_seconds) * fade(2 - 2 * t / gate_seconds);
    const std::size_t index = static_cast<std::size_t>(peak + i) % fft.size();
    for (auto& [hz, response] : responses) {
      const auto weight = std::polar(gate, -2 * pi * hz * t);
      response.front += weight * front[index];
      response.rear += weight * rear[index];
    }
  }
  return responses;
}

}  // namespace dualmic::offline
