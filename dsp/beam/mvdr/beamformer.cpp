#include "beam/mvdr/beamformer.h"

namespace dualmic::mvdr {

void NoiseCovariance::learn(const Spectrum& y1, const Spectrum& y2, const Bins& talker, float rate) {
  for_each_bin(bins_, [&, rate](int k) {
    matrix_.set(k, mix(matrix_[k], outer_product(y1[k], y2[k]), rate * square(1 - talker[k])));
  });
}

void form_mvdr_beam(int bins, const Spectrum& y1, const Spectrum& y2, const CovarianceBins& noise,
                    float leak_compensation, Beam& beam) {
  for_each_bin(bins, [&, leak_compensation](int k) {
    const Covariance phi = loaded(noise[k]);
    const Complex rtf = beam.rtf[k];
    const float talker_power = max(norm(y1[k]) - phi.first, 0);
    const float blocked = blocked_power(phi, rtf) + leak_compensation * beam.leak[k] * talker_power;
    beam.canceller.set(k, (1 / (blocked + tiny_power)) * (phi.cross - phi.first * conj(rtf)));
    beam.form(k, y1[k], y2[k]);
  });
}

}  // namespace dualmic::mvdr
