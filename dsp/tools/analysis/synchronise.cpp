#include "tools/analysis/synchronise.h"

#include <algorithm>
#include <numbers>

#include "tools/analysis/fourier.h"

namespace dualmic::offline {
namespace {

constexpr std::size_t search_seconds = 30;
constexpr float least_sound = 1e-5F;
constexpr std::ptrdiff_t kept_seconds = 10;      // of that silence, for a recording that is early
constexpr double longest_detour_seconds = 0.02;  // of a reflection that can beat the direct sound

std::span<const float> searched(std::span<const float> signal, int rate) {
  return signal.first(std::min(signal.size(), search_seconds * rate));
}

// The phase transform, except that nearly empty bins stay small.
HalfSpectrum whitened_cross_spectrum(const HalfSpectrum& reference, HalfSpectrum recording) {
  double mean = 0;
  for (std::size_t k = 0; k < recording.size(); ++k) {
    recording[k] *= std::conj(reference[k]);
    mean += std::sqrt(std::norm(recording[k])) / static_cast<double>(recording.size());
  }
  for (std::complex<double>& bin : recording) {
    bin /= std::sqrt(std::norm(bin)) + 0.01 * mean + 1e-30;
  }
  return recording;
}

// The delay within two samples of `guess` that best explains a cross-spectrum's phase.
double delay_near(double guess, const HalfSpectrum& cross) {
  const auto match = [&](double delay) {
    const auto turn = std::polar(1.0, std::numbers::pi * delay / static_cast<double>(cross.size() - 1));
    std::complex<double> phase = 1;
    double sum = 0;
    for (const std::complex<double> bin : cross) {
      sum += (bin * phase).real();
      phase *= turn;
    }
    return sum;
  };
  double best = guess;
  double best_match = match(guess);
  for (const double step : {0.2, 0.01}) {
    const double centre = best;
    for (int i = -10; i <= 10; ++i) {
      if (const double here = match(centre + i * step); here > best_match) {
        best_match = here;
        best = centre + i * step;
      }
    }
  }
  return best;
}

}  // namespace

Mono slice(std::span<const float> signal, std::ptrdiff_t start, std::size_t count) {
  Mono part(count);
  const std::ptrdiff_t end = std::min(std::ssize(signal), start + std::ssize(part));
  for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(start, 0); i < end; ++i) {
    part[i - start] = signal[i];
  }
  return part;
}

Delay find_delay(std::span<const float> reference, std::span<const float> recording, int rate) {
  // Silence at the start would use up the search.
  const auto sound =
      std::ranges::find_if(reference, [](float sample) { return std::abs(sample) > least_sound; });
  const auto skipped = std::min<std::size_t>(
      std::max<std::ptrdiff_t>(sound - reference.begin() - kept_seconds * rate, 0), recording.size());
  reference = searched(reference.subspan(skipped), rate);
  recording = searched(recording.subspan(skipped), rate);
  // One transform at a time, since the tables of each direction take as much memory as the signals.
  const std::size_t size = reference.size() + recording.size();
  const HalfSpectrum cross = [&] {
    RealFft fft(size);
    return whitened_cross_spectrum(fft.forward(reference), fft.forward(recording));
  }();
  std::vector<double> paths = RealFft(size).inverse(cross);
  // Negative delays have wrapped round to the end.
  std::rotate(paths.begin(), paths.end() - std::ssize(reference), paths.end());
  const auto strongest = std::ranges::max_element(paths, {}, [](double path) { return std::abs(path); });
  const auto detour =
      std::min<std::ptrdiff_t>(std::lround(longest_detour_seconds * rate), strongest - paths.begin());
  const auto first = std::find_if(strongest - detour, strongest,
                                  [&](double path) { return std::abs(path) > 0.4 * std::abs(*strongest); });
  const auto zero = paths.begin() + std::ssize(reference);
  return {strongest - zero, first - zero};
}

// Blocks that lie some way apart see the same room, shifted by the drift between them. Each doubling of the
// distance refines the estimate.
double find_clock_drift(std::span<const float> reference, std::span<const float> recording, int rate) {
  constexpr std::ptrdiff_t hop = 8192;
  const std::ptrdiff_t delay = find_delay(reference, recording, rate).strongest;
  reference = searched(reference, rate);
  RealFft fft(2 * hop);
  const std::vector<double> window = hann_window(fft.size());
  const auto spectrum = [&](std::span<const float> signal, std::ptrdiff_t start) {
    std::vector<double> block(window.size());
    std::ranges::transform(window, slice(signal, start, window.size()), block.begin(), std::multiplies());
    return fft.forward(block);
  };
  std::vector<HalfSpectrum> blocks;
  const std::ptrdiff_t end = std::min(std::ssize(reference), std::ssize(recording) - delay);
  for (std::ptrdiff_t start = std::max<std::ptrdiff_t>(-delay, 0); start + 2 * hop <= end; start += hop) {
    blocks.push_back(whitened_cross_spectrum(spectrum(reference, start), spectrum(recording, start + delay)));
  }

  double drift = 0;
  for (std::size_t apart = 1; 3 * apart <= 2 * blocks.size(); apart *= 2) {
    HalfSpectrum shift(blocks.front().size());
    for (std::size_t block = apart; block < blocks.size(); ++block) {
      for (std::size_t k = 0; k < shift.size(); ++k) {
        shift[k] += blocks[block][k] * std::conj(blocks[block - apart][k]);
      }
    }
    const auto distance = static_cast<double>(apart * hop);
    drift = delay_near(drift * distance, shift) / distance;
  }
  // Less than this in all does no harm, and is as likely an error of the estimate.
  constexpr double harmless_samples = 0.25;
  return std::abs(drift) * static_cast<double>(blocks.size() * hop) < harmless_samples ? 0 : drift;
}

}  // namespace dualmic::offline
