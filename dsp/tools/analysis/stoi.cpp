#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "core/error.h"
#include "core/fast_math.h"
#include "tools/analysis/fourier.h"
#include "tools/analysis/metrics.h"
#include "tools/analysis/resample.h"

namespace dualmic::offline {
namespace {

constexpr std::size_t frame_size = 256;
constexpr std::size_t hop = frame_size / 2;
constexpr int band_count = 15;  // third octaves
constexpr double lowest_band_hz = 150;
constexpr std::size_t segment_frames = 30;
constexpr double speech_range_db = 40;
constexpr double worst_distortion_db = 15;
constexpr double epsilon = std::numeric_limits<double>::epsilon();

using Samples = std::array<double, frame_size>;

Samples windowed(const Mono& signal, std::size_t start) {
  static const std::vector<double> window = hann_window(frame_size);
  Samples frame;
  for (std::size_t i = 0; i < frame_size; ++i) {
    frame[i] = window[i] * signal[start + i];
  }
  return frame;
}

template <class Values>
double dot(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<std::size_t> speech_frame_starts(const Mono& reference) {
  std::vector<double> energies;
  double loudest = 0;
  for (std::size_t start = 0; start + frame_size < reference.size(); start += hop) {
    const Samples frame = windowed(reference, start);
    loudest = std::max(loudest, energies.emplace_back(dot(frame, frame)));
  }
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < energies.size(); ++i) {
    if (energies[i] > loudest * power_from_db(-speech_range_db)) {
      starts.push_back(i * hop);
    }
  }
  return starts;
}

Mono join_frames(const Mono& signal, const std::vector<std::size_t>& starts) {
  Mono joined((starts.size() + 1) * hop);
  for (std::size_t n = 0; n < starts.size(); ++n) {
    const Samples frame = windowed(signal, starts[n]);
    for (std::size_t i = 0; i < frame_size; ++i) {
      joined[n * hop + i] += static_cast<float>(frame[i]);
    }
  }
  return joined;
}

using Envelopes = std::array<std::vector<double>, band_count>;

Envelopes band_envelopes(const Mono& signal) {
  RealFft fft(2 * frame_size);
  std::array<long, band_count + 1> edges;
  for (int band = 0; band <= band_count; ++band) {
    edges[band] = std::lround(lowest_band_hz * std::exp2((2 * band - 1) / 6.0) * 2 * frame_size / stoi_rate);
  }
  Envelopes envelopes;
  for (std::size_t start = 0; start + frame_size < signal.size(); start += hop) {
    const HalfSpectrum spectrum = fft.forward(windowed(signal, start));
    for (int band = 0; band < band_count; ++band) {
      double power = 0;
      for (long k = edges[band]; k < edges[band + 1]; ++k) {
        power += std::norm(spectrum[k]);
      }
      envelopes[band].push_back(std::sqrt(power));
    }
  }
  return envelopes;
}

// Eqs. 3-5 of Taal et al., for one band's segment.
double clipped_correlation(const double* clean_envelope, const double* envelope) {
  using Segment = std::array<double, segment_frames>;
  Segment x;
  Segment y;
  std::copy_n(clean_envelope, segment_frames, x.begin());
  std::copy_n(envelope, segment_frames, y.begin());
  const auto length = [](const Segment& values) { return std::sqrt(dot(values, values)) + epsilon; };
  const double scale = length(x) / length(y);
  const double ceiling = 1 + amplitude_from_db(worst_distortion_db);
  for (std::size_t i = 0; i < segment_frames; ++i) {
    y[i] = std::min(scale * y[i], ceiling * x[i]);
  }
  for (Segment* values : {&x, &y}) {
    const double mean = std::reduce(values->begin(), values->end()) / segment_frames;
    for (double& value : *values) {
      value -= mean;
    }
  }
  return dot(x, y) / (length(x) * length(y));
}

}  // namespace

double stoi(std::span<const float> reference, std::span<const float> signal, int rate) {
  const std::size_t count = std::min(reference.size(), signal.size());
  const Mono clean = resample(reference.first(count), rate, stoi_rate);
  const std::vector<std::size_t> starts = speech_frame_starts(clean);
  if (starts.size() <= segment_frames) {
    throw Error("the clean speech holds less than the 0.4 s of sound that STOI needs");
  }
  const Envelopes x = band_envelopes(join_frames(clean, starts));
  const Envelopes y = band_envelopes(join_frames(resample(signal.first(count), rate, stoi_rate), starts));
  const std::size_t segments = x[0].size() - segment_frames + 1;
  double sum = 0;
  for (int band = 0; band < band_count; ++band) {
    for (std::size_t first = 0; first < segments; ++first) {
      sum += clipped_correlation(&x[band][first], &y[band][first]);
    }
  }
  return sum / static_cast<double>(band_count * segments);
}

}  // namespace dualmic::offline
