#include "beam/backtoback/delay_features.h"

#include <array>

namespace dualmic::backtoback {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
// The spacing is a fraction of a sample and this runs for every frame, so the correlation is taken at a few
// lags that suit it, not by DelayFinder's FFT.
constexpr int longest_lag = 4;
constexpr float lag_step = DelayModel::longest_delay / longest_lag;
// Above this there is little speech, and whitening would give the hiss most of the vote.
constexpr double highest_hz = 8000;

// The error is below 2e-5 radians (Abramowitz and Stegun, 4.4.47).
float fast_arg(Complex z) {
  const float x = std::abs(z.re);
  const float y = std::abs(z.im);
  const float t = min(x, y) / (max(x, y) + square(tiny_power));
  const float s = t * t;
  const float octant =
      t * (0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * 0.0208351F))));
  const float quadrant = y > x ? pi / 2 - octant : octant;
  return std::copysign(z.re < 0 ? pi - quadrant : quadrant, z.im);
}

}  // namespace

FrameDelayFeature::FrameDelayFeature(const Framing& framing)
    : framing_(framing), whitened_(framing.bins()), steering_(longest_lag + 1, ComplexBins(framing.bins())) {}

void FrameDelayFeature::set_spacing(double metres) {
  if (metres == spacing_) {
    return;
  }
  spacing_ = metres;
  const double top_hz = std::min(highest_hz, speed_of_sound / (2 * metres));
  used_bins_ = std::min(static_cast<int>(top_hz / framing_.bin_hz()) + 1, framing_.bins());
  for (int lag = 0; lag <= longest_lag; ++lag) {
    const float step = static_cast<float>(phase_across(metres, framing_.bin_hz()) * lag) * lag_step;
    for_each_bin(used_bins_,
                 [&steering = steering_[lag], step, last = static_cast<unsigned>(used_bins_ - 1)](int k) {
                   steering.set(k, (static_cast<unsigned>(k - 1) < last ? 1.0F : 0.0F) *
                                       fast_phasor(step * static_cast<float>(k)));
                 });
  }
}

float FrameDelayFeature::delay(const Spectrum& front, const Spectrum& rear) {
  for_each_bin(used_bins_, [&](int k) {
    const Complex cross = front[k] * conj(rear[k]);
    whitened_.set(k, (1 / (std::sqrt(norm(cross)) + tiny_power)) * cross);
  });
  std::array<float, 2 * longest_lag + 1> correlation{};
  for (int lag = -longest_lag; lag <= longest_lag; ++lag) {
    const ComplexBins& steering = steering_[std::abs(lag)];
    correlation[lag + longest_lag] = sum_over_bins(used_bins_, [&, sign = lag < 0 ? -1.0F : 1.0F](int k) {
      return whitened_.re[k] * steering.re[k] + sign * whitened_.im[k] * steering.im[k];
    });
  }
  const auto* peak = std::max_element(correlation.begin() + 1, correlation.end() - 1);
  const float between = parabola_peak(peak[-1], peak[0], peak[1]);
  return lag_step * (static_cast<float>(peak - correlation.begin() - longest_lag) + between);
}

Sides<float> FrameDelayFeature::factor(float delay, const FeatureStep& step) {
  model_ = model_.after(delay, step.learning);
  return with_gain(model_.probabilities(delay, step.weight), step.gain);
}

BinDelayFeature::BinDelayFeature(const Framing& framing)
    : framing_(framing), variance_(framing.speech_bins(), DelayModel{}.variance) {}

void BinDelayFeature::set_spacing(double metres) {
  phase_per_bin_ = static_cast<float>(phase_across(metres, framing_.bin_hz()));
}

void BinDelayFeature::fuse(const Spectrum& front, const Spectrum& rear, const FeatureStep& step,
                           Sides<Bins>& fused) {
  for_each_bin(framing_.speech_bins(), [&, step, phase_per_bin = phase_per_bin_](int k) {
    const float full_phase = phase_per_bin * static_cast<float>(k);
    const float delay = clamp(fast_arg(front[k] * conj(rear[k])) / (full_phase + tiny_power),
                              -DelayModel::longest_delay, DelayModel::longest_delay);  // eq. 10
    const DelayModel model = DelayModel{variance_[k]}.after(delay, step.learning);
    // At 0 Hz, and where it wraps, the phase says nothing.
    const bool telling = std::abs(full_phase - pi / 2) < pi / 2;
    const Sides<float> factor = with_gain(model.probabilities(delay, step.weight), telling ? step.gain : 1);
    variance_[k] = model.variance;
    fused.front[k] *= factor.front;
    fused.rear[k] *= factor.rear;
  });
}

}  // namespace dualmic::backtoback
