#include "tools/analysis/calibration.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "tools/analysis/frames.h"

namespace dualmic::offline {
namespace {

constexpr double frame_seconds = 0.032;
constexpr double point_hz = 1 / frame_seconds;
constexpr double shortest_seconds = 1;
constexpr double silent_power = 1e-9;    // -90 dBFS
constexpr double dead_channel = 1e-4;    // relative to the other
constexpr double least_snr_db = 15;      // loud frames over quiet ones
constexpr double speech_over_noise = 8;  // in one bin
constexpr double least_speech_frames = 8;
constexpr int smoothing_reach = 2;  // bins
// What even takes that agree cannot rule out: another room, another seat, drift in the capsules.
constexpr double unseen_share_of_leak = 0.1;
constexpr double unseen_share_of_power = 0.002;

// Sums of |X1|^2 times 1, A and the products of A's parts.
struct Moments {
  void add(Complex x1, Complex x2) {
    const double power = norm(x1);
    const Complex cross = x2 * conj(x1);
    frames += 1;
    weight += power;
    first += std::complex<double>(cross.re, cross.im);
    second.real += cross.re / power * cross.re;
    second.cross += cross.re / power * cross.im;
    second.imaginary += cross.im / power * cross.im;
  }

  double frames = 0;
  double weight = 0;
  std::complex<double> first;
  RtfCovariance second;
};

RtfCovariance& add(RtfCovariance& sum, const RtfCovariance& term, double share) {
  sum = {sum.real + share * term.real, sum.cross + share * term.cross,
         sum.imaginary + share * term.imaginary};
  return sum;
}

RtfCovariance outer(std::complex<double> a) {
  return {a.real() * a.real(), a.real() * a.imag(), a.imag() * a.imag()};
}

void check_channels(const Stereo& take, const std::string& name) {
  if (static_cast<double>(take.frames()) < shortest_seconds * take.rate) {
    throw Error(name + ": the take is shorter than a second; record about ten seconds of speech");
  }
  const auto [weaker, stronger] = std::minmax({take.power(0), take.power(1)});
  if (stronger < silent_power) {
    throw Error(name + ": the take is silent");
  }
  if (weaker < dead_channel * stronger) {
    throw Error(name + ": one channel is silent, and calibration needs both microphones");
  }
}

// The mean spectrum of the quietest tenth of the frames.
std::vector<double> noise_spectrum(const Stereo& take, const Framing& framing, const std::string& name,
                                   int reference) {
  const auto level_of = [&](const Frame& frame) {
    return sum_over_bins(framing.bins(), [&](int k) { return norm(frame.spectra[reference][k]); });
  };
  std::vector<float> levels;
  for_each_frame(take, framing, [&](const Frame& frame) { levels.push_back(level_of(frame)); });
  std::ranges::sort(levels);
  const std::size_t tenth = levels.size() / 10;
  if (tenth == 0) {
    throw Error(name + ": the take is almost all silence");
  }
  const float quiet = levels[tenth];
  const double snr_db = db_from_power(levels[levels.size() - tenth] / (levels[tenth / 2] + tiny_power));
  if (snr_db < least_snr_db) {
    throw Error(name + ": the take is too noisy, or holds no speech: its loud parts are only " +
                std::to_string(std::lround(snr_db)) + " dB above its pauses, and 15 dB is needed");
  }
  std::vector<double> noise(framing.bins());
  for_each_frame(take, framing, [&](const Frame& frame) {
    if (level_of(frame) <= quiet) {
      for (int k = 0; k < framing.bins(); ++k) {
        noise[k] += norm(frame.spectra[reference][k]) / static_cast<double>(tenth + 1);
      }
    }
  });
  return noise;
}

// One utterance's mean and covariance (eq. 19), at the bins where it had speech.
RtfPrior take_statistics(const Stereo& take, const std::string& name, int reference) {
  const Framing framing = Framing::nearest(take.rate, frame_seconds, 0.5);
  const std::vector<double> noise = noise_spectrum(take, framing, name, reference);
  std::vector<Moments> moments(framing.bins());
  for_each_frame(take, framing, [&](const Frame& frame) {
    for (int k = 0; frame.complete && k < framing.bins(); ++k) {
      if (norm(frame.spectra[reference][k]) > speech_over_noise * noise[k] + tiny_power) {
        moments[k].add(frame.spectra[reference][k], frame.spectra[1 - reference][k]);
      }
    }
  });

  RtfPrior statistics;
  for (int k = 1; k < framing.bins() - 1; ++k) {
    RtfStatistics point{.hz = k * framing.bin_hz()};
    RtfCovariance second;
    const int reach = std::min({smoothing_reach, k / 4, framing.bins() - 2 - k});
    const auto neighbours = std::span(moments).subspan(k - reach, 2 * reach + 1);
    if (std::ranges::any_of(neighbours, [](const Moments& m) { return m.frames < least_speech_frames; })) {
      continue;
    }
    for (int i = -reach; i <= reach; ++i) {
      const Moments& bin = moments[k + i];
      const double share = (reach + 1.0 - std::abs(i)) / ((reach + 1) * (reach + 1)) / bin.weight;
      point.mean += share * bin.first;
      add(second, bin.second, share);
    }
    point.within = add(second, outer(point.mean), -1);
    point.within.real = std::max(point.within.real, 0.0);
    point.within.imaginary = std::max(point.within.imaginary, 0.0);
    statistics.push_back(point);
  }
  return statistics;
}

}  // namespace

void Calibration::add_take(const Stereo& take, const std::string& name, int reference) {
  constexpr std::size_t fewest_points = 32;
  constexpr double same_signal = 1e-5;
  check_channels(take, name);
  RtfPrior statistics = take_statistics(take, name, reference);
  if (statistics.size() < fewest_points) {
    throw Error(name + ": the take holds too little speech; record about ten seconds");
  }
  const auto copied = std::ranges::count_if(statistics, [](const RtfStatistics& point) {
    return point.leak() + point.mean.imag() * point.mean.imag() < same_signal * std::norm(point.mean);
  });
  if (2 * copied > std::ssize(statistics)) {
    throw Error(name + ": the take is mono: both channels hold the same signal");
  }
  takes_.push_back(std::move(statistics));
}

RtfPrior Calibration::prior() const {
  double top_hz = 0;
  for (const RtfPrior& take : takes_) {
    top_hz = std::max(top_hz, take.back().hz);
  }
  RtfPrior prior;
  for (int point = 0; point * point_hz <= top_hz; ++point) {
    RtfStatistics overall{.hz = point * point_hz};
    std::vector<RtfStatistics> heard;
    for (const RtfPrior& take : takes_) {
      if (overall.hz <= take.back().hz) {
        heard.push_back(statistics_at(take, overall.hz));
      }
    }
    const double share = 1 / static_cast<double>(heard.size());
    for (const RtfStatistics& take : heard) {
      overall.mean += share * take.mean;
      add(overall.within, take.within, share);  // eq. 19
    }
    for (const RtfStatistics& take : heard) {
      add(overall.between, outer(take.mean - overall.mean), share);  // eq. 18
    }
    const double unseen = (unseen_share_of_leak + share / 4) * overall.within.trace() +
                          unseen_share_of_power * (1 + 4 * share) * std::norm(overall.mean);
    add(overall.between, {0.5, 0, 0.5}, unseen);
    prior.push_back(overall);
  }
  return prior;
}

}  // namespace dualmic::offline
