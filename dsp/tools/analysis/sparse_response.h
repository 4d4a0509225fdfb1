// The acoustic impulse responses of a device, by eqs. 21-22 of the eKF paper.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>

#include "tools/analysis/audio.h"

namespace dualmic::offline {

// Is given a share from 0 to 1.
using ShowProgress = std::function<void(double)>;

struct SparseFit {
  std::vector<double> taps;
  double explained;       // the share of the recording's energy that they account for
  double best_explained;  // the same for plain least squares
};

// Eq. 22 for signals that are lined up; `sparsity` is its lambda, from 0 to below 1. `recording` should run
// on for `taps` samples after `reference`. The reference must not be silent.
SparseFit fit_sparse_response(
    std::span<const float> reference, std::span<const float> recording, std::size_t taps, double sparsity,
    const ShowProgress& progress = [](double) {});

struct ResponseEstimate {
  Stereo response;
  std::ptrdiff_t offset;  // the recording's frame that goes with the first tap and the reference's start
  double clock_drift;     // as find_clock_drift() gives it
  std::array<double, 2> explained;
};

// Synchronises, then fits each channel; the delay between the channels is kept. The signals have one nominal
// rate. Throws Error if they are silent, too short or do not hold the same sound.
ResponseEstimate estimate_response(std::span<const float> reference, const Stereo& recording,
                                   std::size_t taps, double sparsity, const ShowProgress& progress);

}  // namespace dualmic::offline
