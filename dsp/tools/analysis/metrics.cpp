#include "tools/analysis/metrics.h"

#include <algorithm>

#include "core/error.h"
#include "core/fast_math.h"

namespace dualmic::offline {
namespace {

constexpr double segment_seconds = 0.03;
constexpr double voice_threshold = 0.01;  // of the mean power
constexpr double ratio_limit = 1e20;

double dot(std::span<const float> a, std::span<const float> b) {
  const std::size_t count = a.size();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) {
    sum += static_cast<double>(a[i]) * b[i];
  }
  return sum;
}

// Of signal - scale * reference.
double error_energy(std::span<const float> reference, std::span<const float> signal, double scale) {
  const std::size_t count = reference.size();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) {
    const double error = signal[i] - scale * reference[i];
    sum += error * error;
  }
  return sum;
}

// Finite even where one or both are zero.
double ratio_db(double above, double below) {
  return above == below ? 0 : db_from_power(std::clamp(above / below, 1 / ratio_limit, ratio_limit));
}

}  // namespace

double energy(std::span<const float> signal) { return dot(signal, signal); }

double si_sdr(std::span<const float> reference, std::span<const float> signal) {
  reference = reference.first(std::min(reference.size(), signal.size()));
  const double reference_energy = energy(reference);
  if (reference_energy == 0) {
    throw Error("the clean speech is silent");
  }
  const double scale = dot(reference, signal) / reference_energy;
  return scale == 0 ? ratio_db(0, 1)
                    : ratio_db(scale * scale * reference_energy, error_energy(reference, signal, scale));
}

ComponentChange compare_components(const Components& before, const Components& after, int rate) {
  const std::size_t frames =
      std::min({before.speech.size(), before.noise.size(), after.speech.size(), after.noise.size()});
  const auto change = [&](std::size_t start, std::size_t count) {
    const auto part = [=](const Mono& signal) { return std::span(signal).subspan(start, count); };
    const double speech = energy(part(before.speech));
    const double speech_gain = ratio_db(energy(part(after.speech)), speech);
    const double snr_gain = speech_gain - ratio_db(energy(part(after.noise)), energy(part(before.noise)));
    const double distortion = 100 * error_energy(part(before.speech), part(after.speech), 1) / speech;
    return ComponentChange{snr_gain, distortion, snr_gain, speech_gain};
  };

  const auto segment = static_cast<std::size_t>(segment_seconds * rate);
  const double threshold =
      voice_threshold * energy(before.speech) * static_cast<double>(segment) / static_cast<double>(frames);
  double snr_gain = 0;
  double distortion = 0;
  int voiced = 0;
  for (std::size_t start = 0; start + segment <= frames; start += segment) {
    if (energy(std::span(before.speech).subspan(start, segment)) > threshold) {
      const ComponentChange here = change(start, segment);
      snr_gain += here.snr_gain;
      distortion += here.speech_distortion;
      ++voiced;
    }
  }
  if (voiced == 0) {
    throw Error("the clean speech is silent");
  }
  const ComponentChange whole = change(0, frames);
  return {snr_gain / voiced, distortion / voiced, whole.snr_gain, whole.speech_gain};
}

}  // namespace dualmic::offline
