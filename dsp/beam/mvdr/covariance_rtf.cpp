#include "beam/mvdr/covariance_rtf.h"

#include "beam/prior.h"

namespace dualmic::mvdr {
namespace {

constexpr Covariance subtraction(Covariance input, Covariance noise) { return input - noise; }

// Less its smaller eigenvalue, the speech covariance is its principal eigenvector's outer product.
inline Covariance eigenvector(Covariance input, Covariance noise) {
  const Covariance speech = input - noise;
  const float smaller =
      trace(speech) / 2 - std::sqrt(square((speech.first - speech.second) / 2) + norm(speech.cross));
  return speech - Covariance{smaller, smaller, {}};
}

// The same with the smaller generalised eigenvalue, which whitens, decomposes and de-whitens in one step.
inline Covariance whitening(Covariance input, Covariance noise) {
  const Covariance unit = (1 / trace(noise)) * noise;
  const float sum = adjugate_product(unit, input);
  const float root = std::sqrt(max(square(sum) - 4 * determinant(unit) * determinant(input), 0));
  return input - (2 * determinant(input) / (sum + root + tiny_power)) * unit;
}

template <auto RankOne>
void estimate(int bins, const CovarianceBins& input, const CovarianceBins& noise, const Bins& gate,
              ComplexBins& rtf) {
  constexpr float least_speech = 1e-4F;
  for_each_bin(bins, [&](int k) {
    const Covariance phi = loaded(noise[k]);
    const float scale = 1 / (trace(input[k]) + trace(phi));
    const Covariance speech = RankOne(scale * input[k], scale * phi);
    const Complex estimated = limited_rtf((1 / max(speech.first, least_speech)) * conj(speech.cross));
    const float share = gate[k];
    rtf.set(k, mix(rtf[k], estimated, speech.first > least_speech ? share : 0));
  });
}

}  // namespace

void estimate_rtf_from_covariances(RtfEstimatorKind kind, int bins, const CovarianceBins& input,
                                   const CovarianceBins& noise, const Bins& gate, ComplexBins& rtf) {
  if (kind == RtfEstimatorKind::evd) {
    estimate<eigenvector>(bins, input, noise, gate, rtf);
  } else if (kind == RtfEstimatorKind::cw) {
    estimate<whitening>(bins, input, noise, gate, rtf);
  } else {
    estimate<subtraction>(bins, input, noise, gate, rtf);
  }
}

}  // namespace dualmic::mvdr
