#include "beam/mvdr/mc_spp.h"

#include <array>

namespace dualmic::mvdr {
namespace {

// The input whitened by the noise, now and on average: above these, speech is taken to be present.
constexpr float psi_threshold = 11.07F;
constexpr float long_psi_threshold = 3.97F;
constexpr float most_absence = 0.99F;
constexpr double presence_seconds = 0.0313;  // 0.6 at a hop of 16 ms
constexpr double first_seconds = 0.1;        // taken for noise
constexpr int offset = max_lanes;
constexpr int reach = 15;  // bins on each side

// A Hann window that adds up to one.
const std::array<float, 2 * reach + 1> across_bins = []() noexcept {
  std::array<float, 2 * reach + 1> window{};
  for (int i = -reach; i <= reach; ++i) {
    window[i + reach] =
        static_cast<float>((1 + std::cos(std::numbers::pi * i / (reach + 1))) / (2 * reach + 2));
  }
  return window;
}();

}  // namespace

McSpp::McSpp(const Framing& framing)
    : bins_(framing.bins()),
      first_frames_(static_cast<int>(first_seconds / framing.hop_seconds())),
      hop_seconds_(framing.hop_seconds()),
      presence_rate_(smoothing(framing.hop_seconds(), presence_seconds)),
      input_(bins_),
      noise_(bins_),
      provisional_(bins_),
      psi_(bins_ + 2 * offset),
      long_psi_(bins_),
      beta_(bins_),
      presence_(bins_),
      smoothed_presence_(bins_) {}

void McSpp::set_time_constants(double input_seconds, double noise_seconds) {
  input_rate_ = smoothing(hop_seconds_, input_seconds);
  noise_rate_ = smoothing(hop_seconds_, noise_seconds);
}

void McSpp::estimate_presence(const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise) {
  const float psi_sum = sum_over_bins(bins_, [&](int k) {
    // Every statistic is a ratio; scaling keeps the products within single precision.
    const float scale = 1 / (trace(noise[k]) + 1e-8F * trace(input_[k]) + tiny_power);
    const Covariance phi = loaded(scale * noise[k] + Covariance{1e-6F, 1e-6F, {}});
    const Covariance phi_y = scale * input_[k];
    const float inverse = 1 / determinant(phi);
    const Complex u1 = inverse * (phi.second * y1[k] - phi.cross * y2[k]);
    const Complex u2 = inverse * (phi.first * y2[k] - conj(phi.cross) * y1[k]);
    const float psi = scale * ((conj(y1[k]) * u1).re + (conj(y2[k]) * u2).re);
    const Covariance uu = scale * outer_product(u1, u2);
    const float quadratic =
        phi_y.first * uu.first + phi_y.second * uu.second + 2 * (phi_y.cross * conj(uu.cross)).re;
    psi_[k + offset] = psi;
    long_psi_[k] = inverse * adjugate_product(phi, phi_y);
    beta_[k] = max(quadratic - psi, 0);
    return psi;
  });
  const float frame_absence = psi_sum < psi_threshold * static_cast<float>(bins_) ? 1 : 0;

  for_each_bin(bins_, [&, frame_absence](int k) {
    float smoothed_psi = 0;
#pragma GCC unroll 31
    for (int i = -reach; i <= reach; ++i) {
      smoothed_psi += across_bins[i + reach] * psi_[k + offset + i];
    }
    const float local = clamp((long_psi_threshold - long_psi_[k]) / (long_psi_threshold - 2), 0, 1);
    const float absence = min(local * frame_absence, most_absence);
    const float q = max(psi_[k + offset], smoothed_psi) < psi_threshold ? absence : 0;
    const float one_plus_xi = max(long_psi_[k] - 1, 1);
    presence_[k] = (1 - q) / (1 - q + q * one_plus_xi * fast_exp(-beta_[k] / one_plus_xi));
  });
}

void McSpp::track(const Spectrum& y1, const Spectrum& y2) {
  for_each_bin(bins_, [&, rate = input_rate_](int k) {
    input_.set(k, mix(input_[k], outer_product(y1[k], y2[k]), rate));
  });
  const auto average = [&](const Bins& presence, float share, CovarianceBins& result) {
    for_each_bin(bins_, [&, share](int k) {
      result.set(k, mix(noise_[k], outer_product(y1[k], y2[k]), share * (1 - presence[k])));
    });
  };
  if (frames_ < first_frames_) {
    average(presence_, 1 / static_cast<float>(++frames_), noise_);
    return;
  }
  estimate_presence(y1, y2, noise_);
  for_each_bin(bins_, [&, share = presence_rate_](int k) {
    smoothed_presence_[k] = mix(smoothed_presence_[k], presence_[k], share);
  });
  average(smoothed_presence_, noise_rate_, provisional_);
  estimate_presence(y1, y2, provisional_);
  average(presence_, noise_rate_, noise_);
}

}  // namespace dualmic::mvdr
