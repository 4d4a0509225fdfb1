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

double error_energy(std::span<const float> reference, std::span<const float> signal) {
  const std::size_t count = reference.size();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) {
    const double error = static_cast<double>(signal[i]) - reference[i];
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

void SiSdr::add(std::span<const float> reference, std::span<const float> signal) {
  const std::size_t count = std::min(reference.size(), signal.size());
  reference_ += energy(reference.first(count));
  shared_ += dot(reference.first(count), signal);
  signal_ += energy(signal.first(count));
}

double SiSdr::db() const {
  if (reference_ == 0) {
    throw Error("the clean speech is silent");
  }
  const double explained = shared_ * (shared_ / reference_);
  return explained == 0 ? ratio_db(0, 1) : ratio_db(explained, std::max(signal_ - explained, 0.0));
}

double si_sdr(std::span<const float> reference, std::span<const float> signal) {
  SiSdr ratio;
  ratio.add(reference, signal);
  return ratio.db();
}

void ComponentMeter::Energies::add(const Energies& more) {
  *this = {speech + more.speech, noise + more.noise, speech_after + more.speech_after,
           noise_after + more.noise_after, speech_error + more.speech_error};
}

ComponentChange ComponentMeter::Energies::change() const {
  const double speech_gain = ratio_db(speech_after, speech);
  const double snr_gain = speech_gain - ratio_db(noise_after, noise);
  return {snr_gain, 100 * speech_error / speech, snr_gain, speech_gain};
}

ComponentMeter::ComponentMeter(int rate)
    : segment_frames_(static_cast<std::size_t>(segment_seconds * rate)) {}

void ComponentMeter::add(const Components& before, const Components& after) {
  for (std::size_t start = 0; start < before.speech.size();) {
    const std::size_t count =
        std::min(segment_frames_ - frames_ % segment_frames_, before.speech.size() - start);
    const auto part = [=](const Mono& signal) { return std::span(signal).subspan(start, count); };
    segments_.resize(frames_ / segment_frames_ + 1);
    segments_.back().add({energy(part(before.speech)), energy(part(before.noise)), energy(part(after.speech)),
                          energy(part(after.noise)), error_energy(part(before.speech), part(after.speech))});
    start += count;
    frames_ += count;
  }
}

ComponentChange ComponentMeter::change() const {
  Energies total{};
  for (const Energies& segment : segments_) {
    total.add(segment);
  }
  const double threshold =
      voice_threshold * total.speech * static_cast<double>(segment_frames_) / static_cast<double>(frames_);
  double snr_gain = 0;
  double distortion = 0;
  int voiced = 0;
  for (const Energies& segment : std::span(segments_).first(frames_ / segment_frames_)) {
    if (segment.speech > threshold) {
      snr_gain += segment.change().snr_gain;
      distortion += segment.change().speech_distortion;
      ++voiced;
    }
  }
  if (voiced == 0) {
    throw Error("the clean speech is silent");
  }
  return {snr_gain / voiced, distortion / voiced, total.change().snr_gain, total.change().speech_gain};
}

}  // namespace dualmic::offline
