#include "beam/mvdr/kalman_rtf.h"

namespace dualmic::mvdr {

void KalmanRtf::start(const Prior& prior) {
  for_each_bin(prior.bins, [&](int k) { error_.set(k, prior.between[k] + prior.within[k]); });  // eq. 16
}

// The noise terms of eq. 11 add up to s I, and H'H = |Y1|^2 I, so the updated P is P (t P + I)^-1 with
// t = |Y1|^2 / s, and K times the innovation is that P times conj(Y1) B / s.
void KalmanRtf::update(const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise, const Bins& gate,
                       const Prior& prior, Constants constants, ComplexBins& rtf) {
  constexpr float least_noise = 1e-7F;  // relative to |Y1|^2; keeps t^2 finite
  const float kept = square(1 - constants.pull);
  for_each_bin(bins_, [&, constants, kept](int k) {
    const Complex predicted = mix(rtf[k], prior.mean[k], constants.pull);
    const Symmetric p = kept * error_[k] + (1 - kept) * prior.between[k] +
                        gate[k] * constants.process_noise * prior.within[k];  // eq. 8

    const float power = norm(y1[k]);
    const float leak = (constants.leak_compensation * prior.leak[k] + least_noise) * power;
    const float precision = 2 * gate[k] / (blocked_power(loaded(noise[k]), predicted) + leak + tiny_power);
    const float t = precision * power;
    const float t_det = t * max(p.real * p.imaginary - square(p.cross), 0);
    const Symmetric updated =
        (1 / (1 + t * (p.real + p.imaginary + t_det))) * (p + Symmetric{t_det, 0, t_det});  // eq. 10

    const Complex drive = precision * (conj(y1[k]) * (y2[k] - predicted * y1[k]));
    const Complex step{updated.real * drive.re + updated.cross * drive.im,
                       updated.cross * drive.re + updated.imaginary * drive.im};
    rtf.set(k, limited_rtf(predicted + step));  // eq. 9
    error_.set(k, updated);
  });
}

}  // namespace dualmic::mvdr
