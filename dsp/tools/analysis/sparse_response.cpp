#include "tools/analysis/sparse_response.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/error.h"
#include "tools/analysis/fourier.h"
#include "tools/analysis/metrics.h"
#include "tools/analysis/resample.h"
#include "tools/analysis/synchronise.h"

namespace dualmic::offline {
namespace {

using Vector = std::vector<double>;

// Bands of the reference that lie 70 dB below its mean say nothing about the response.
constexpr double diagonal_loading = 1e-7;
constexpr int max_iterations = 4000;
constexpr double tolerance = 0.01;  // of the gradient, in units of the penalty's
// With fewer, least squares explains much of any recording.
constexpr std::size_t min_samples_per_tap = 8;
constexpr double min_explained = 0.25;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The symmetric Toeplitz matrix R_s.
class Autocorrelation {
public:
  explicit Autocorrelation(Vector first_row) : row_(std::move(first_row)), fft_(2 * row_.size()) {
    row_[0] *= 1 + diagonal_loading;
    Vector circulant(fft_.size());
    std::ranges::copy(row_, circulant.begin());
    std::copy(row_.begin() + 1, row_.end(), circulant.rbegin());
    for (const std::complex<double> bin : fft_.forward(circulant)) {
      eigenvalues_.push_back(bin.real());
    }
  }

  double eigenvalue_bound() const { return std::ranges::max(eigenvalues_); }

  Vector times(const Vector& vector) {
    HalfSpectrum spectrum = fft_.forward(vector);
    std::ranges::transform(spectrum, eigenvalues_, spectrum.begin(), std::multiplies());
    Vector product = fft_.inverse(spectrum);
    product.resize(row_.size());
    return product;
  }

  // Levinson's recursion: a general solver would take a thousand times as long at 5120 taps.
  Vector solve(const Vector& target) const {
    Vector predictor(row_.size());
    Vector previous(row_.size());
    Vector solution(row_.size());
    predictor[0] = 1;
    double error = row_[0];
    solution[0] = target[0] / error;
    for (std::size_t order = 1; order < row_.size(); ++order) {
      double overshoot = 0;
      double reached = 0;
#pragma omp simd reduction(+ : overshoot, reached)
      for (std::size_t i = 0; i < order; ++i) {
        overshoot += predictor[i] * row_[order - i];
        reached += solution[i] * row_[order - i];
      }
      const double reflection = -overshoot / error;
      error *= 1 - reflection * reflection;
      const double step = (target[order] - reached) / error;
      predictor.swap(previous);
#pragma omp simd
      for (std::size_t i = 0; i <= order; ++i) {
        predictor[i] = previous[i] + reflection * previous[order - i];
        solution[i] += step * (previous[order - i] + reflection * previous[i]);
      }
    }
    return solution;
  }

private:
  Vector row_;
  RealFft fft_;
  Vector eigenvalues_;  // of the circulant matrix that has R_s in its corner
};

// Minimises a'Ra / 2 - a'r + penalty |a|_1 by accelerated shrinkage (FISTA; Beck and Teboulle, 2009). The
// momentum starts again whenever it leads uphill.
Vector shrink(Autocorrelation& matrix, const Vector& cross, double penalty, const ShowProgress& progress) {
  const double step = 1 / matrix.eigenvalue_bound();
  const double threshold = step * penalty;
  Vector taps(cross.size());
  Vector previous = taps;
  Vector ahead = taps;
  double run = 0;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    progress(static_cast<double>(iteration) / max_iterations);
    const Vector product = matrix.times(ahead);
    taps.swap(previous);
    double largest_move = 0;
    double uphill = 0;
    for (std::size_t i = 0; i < taps.size(); ++i) {
      const double descended = ahead[i] + step * (cross[i] - product[i]);
      taps[i] = descended - std::clamp(descended, -threshold, threshold);
      largest_move = std::max(largest_move, std::abs(taps[i] - ahead[i]));
      uphill += (ahead[i] - taps[i]) * (taps[i] - previous[i]);
    }
    if (largest_move < tolerance * threshold) {
      break;
    }
    run = uphill > 0 ? 0 : run + 1;
    for (std::size_t i = 0; i < taps.size(); ++i) {
      ahead[i] = taps[i] + run / (run + 3) * (taps[i] - previous[i]);
    }
  }
  return taps;
}

void require_sound(std::span<const float> signal, const std::string& name, std::size_t taps) {
  if (signal.size() < min_samples_per_tap * taps) {
    throw Error(name + " has " + std::to_string(signal.size()) + " samples, but " + std::to_string(taps) +
                " taps need " + std::to_string(min_samples_per_tap * taps));
  }
  if (energy(signal) == 0) {
    throw Error(name + " is silent");
  }
}

}  // namespace

SparseFit fit_sparse_response(std::span<const float> reference, std::span<const float> recording,
                              std::size_t taps, double sparsity, const ShowProgress& progress) {
  Autocorrelation matrix(correlate(reference, reference, taps));
  const Vector cross = correlate(reference, recording, taps);
  Vector response = matrix.solve(cross);
  const double least_cost = dot(response, cross);  // |J(a*)|
  if (sparsity > 0 && least_cost > 0) {
    const double size = std::accumulate(response.begin(), response.end(), 0.0,
                                        [](double sum, double tap) { return sum + std::abs(tap); });
    response = shrink(matrix, cross, sparsity * least_cost / (2 * (1 - sparsity) * size), progress);
  }
  const double cost = dot(response, matrix.times(response)) - 2 * dot(response, cross);  // eq. 21
  const double total = energy(recording);
  return {response, -cost / total, least_cost / total};
}

ResponseEstimate estimate_response(std::span<const float> reference, const Stereo& recording,
                                   std::size_t taps, double sparsity, const ShowProgress& progress) {
  const int rate = recording.rate;
  const std::array channels{recording.channel(0), recording.channel(1)};
  require_sound(reference, "the reference", taps);
  require_sound(channels[0], "channel 0 of the recording", taps);
  require_sound(channels[1], "channel 1 of the recording", taps);

  ResponseEstimate estimate{{rate, std::vector<float>(2 * taps)}};
  const Mono& louder = channels[recording.power(1) > recording.power(0) ? 1 : 0];
  estimate.clock_drift = find_clock_drift(reference, louder, rate);
  const Mono source = with_clock_drift(reference, estimate.clock_drift);
  // The lead leaves room for sound that reaches the other microphone first.
  const auto lead = std::min<std::ptrdiff_t>(std::lround(response_lead_seconds * rate), taps / 4);
  estimate.offset = find_delay(source, louder, rate).first - lead;

  const std::ptrdiff_t start = std::max<std::ptrdiff_t>(-estimate.offset, 0);
  const std::ptrdiff_t end = std::min(std::ssize(source), std::ssize(louder) - estimate.offset);
  const Mono heard = slice(source, start, std::max<std::ptrdiff_t>(end - start, 0));
  require_sound(heard, "what the reference and the recording share", taps);
  for (const int channel : {0, 1}) {
    const Mono target = slice(channels[channel], start + estimate.offset, heard.size() + taps);
    const SparseFit fit = fit_sparse_response(heard, target, taps, sparsity,
                                              [&](double done) { progress((channel + done) / 2); });
    if (!(fit.best_explained > min_explained)) {
      throw Error("the reference accounts for little of channel " + std::to_string(channel) +
                  " of the recording: they must hold the same sound, and start within 20 s of each other");
    }
    estimate.explained[channel] = fit.explained;
    for (std::size_t i = 0; i < taps; ++i) {
      estimate.response.at(i, channel) = static_cast<float>(fit.taps[i]);
    }
  }
  return estimate;
}

}  // namespace dualmic::offline
