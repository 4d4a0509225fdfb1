// The float kernels against the eKF paper's equations, written out literally in double precision.
#include <glib.h>

#include <Eigen/Core>
#include <Eigen/LU>

#include "beam/mvdr/beamformer.h"
#include "beam/mvdr/covariance_rtf.h"
#include "beam/mvdr/kalman_rtf.h"
#include "beam/mvdr/mc_spp.h"
#include "tools/simulation/random.h"

namespace {

using namespace dualmic;
using namespace dualmic::mvdr;
using Eigen::Matrix2cd;
using Eigen::Matrix2d;
using Eigen::Vector2cd;
using Eigen::Vector2d;
using offline::Random;
using Exact = std::complex<double>;

constexpr int bins = 129;

Complex draw(Random& random) { return {random.normal(), random.normal()}; }
Exact exact(Complex value) { return {value.re, value.im}; }
Vector2d parts(Complex value) { return {value.re, value.im}; }  // eq. 3
Matrix2d exact(Symmetric s) { return Matrix2d{{s.real, s.cross}, {s.cross, s.imaginary}}; }
Matrix2cd exact(Covariance c) {
  return Matrix2cd{{c.first, exact(c.cross)}, {std::conj(exact(c.cross)), c.second}};
}

Covariance draw_covariance(Random& random) {
  const auto first = static_cast<float>(random.log_uniform(0.3, 3));
  const auto second = static_cast<float>(random.log_uniform(0.3, 3));
  const auto cross = std::polar(random.uniform(0, 0.9) * std::sqrt(first * second), random.uniform(0, 7));
  return {first, second, {static_cast<float>(cross.real()), static_cast<float>(cross.imag())}};
}

Symmetric draw_symmetric(Random& random) {
  const Covariance c = 0.05F * draw_covariance(random);
  return {c.first, c.cross.re, c.second};
}

void assert_close(Complex actual, Exact expected, double tolerance) {
  g_assert_cmpfloat(std::abs(exact(actual) - expected), <, tolerance * (1 + std::abs(expected)));
}

// A talker in noise, at levels from -100 to +40 dB across the bins.
struct Signals {
  explicit Signals(Random& random) {
    for (int k = 0; k < bins; ++k) {
      level[k] = static_cast<float>(random.log_uniform(1e-5, 100));
      rtf.set(k, 0.6F * draw(random));
      noise.set(k, square(level[k]) * draw_covariance(random));
    }
  }
  void next_frame(Random& random, float talker_gain) {
    for (int k = 0; k < bins; ++k) {
      const Complex talker = talker_gain * draw(random);
      y1.set(k, level[k] * (talker + draw(random)));
      y2.set(k, level[k] * (rtf[k] * talker + draw(random)));
    }
  }
  Vector2cd y(int k) const { return {exact(y1[k]), exact(y2[k])}; }

  Bins level{bins};
  ComplexBins rtf{bins};
  CovarianceBins noise{bins};
  Spectrum y1{bins}, y2{bins};
};

void literal_kalman_step(Vector2d& a, Matrix2d& p, const Matrix2d& q, const Vector2d& y1, const Vector2d& y2,
                         Covariance phi) {
  const Matrix2d c = Matrix2d::Identity();
  const Matrix2d d{{0, -1}, {1, 0}};
  const Matrix2d n1 = phi.first / 2 * c;
  const Matrix2d n2 = phi.second / 2 * c;
  const Matrix2d n12 = Matrix2d{{phi.cross.re, -phi.cross.im}, {phi.cross.im, phi.cross.re}} / 2;  // eq. 15
  const Matrix2d predicted = p + q;                                                                // eq. 8
  Matrix2d h;
  h << c * y1, d * y1;  // eq. 12
  Matrix2d j;
  j << -c * a, -d * a;  // eq. 13
  const Matrix2d innovation =
      h * predicted * h.transpose() + j * n1 * j.transpose() + n2 + j * n12 + n12.transpose() * j.transpose();
  const Matrix2d gain = predicted * h.transpose() * innovation.inverse();  // eq. 11
  a += gain * (y2 - h * a);                                                // eqs. 5 and 9
  p = predicted - gain * h * predicted;                                    // eq. 10
}

void kalman_filter() {
  Random random(1);
  Signals signals(random);
  Prior prior(bins);
  std::vector<Vector2d> a;
  std::vector<Matrix2d> p;
  for (int k = 0; k < bins; ++k) {
    prior.mean.set(k, signals.rtf[k] + 0.2F * draw(random));
    prior.between.set(k, draw_symmetric(random));
    prior.within.set(k, draw_symmetric(random));
    a.push_back(parts(prior.mean[k]));
    p.emplace_back(exact(prior.between[k]) + exact(prior.within[k]));  // eq. 16
  }
  KalmanRtf kalman(bins);
  kalman.start(prior);
  ComplexBins rtf = prior.mean;
  Bins gate(bins);
  for (int frame = 0; frame < 200; ++frame) {
    signals.next_frame(random, 6);
    std::generate_n(gate.data(), bins, [&] { return random.chance(0.6) ? 1 : 0; });
    kalman.update(signals.y1, signals.y2, signals.noise, gate, prior, {.process_noise = 2}, rtf);
    for (int k = 0; k < bins; ++k) {
      if (gate[k] > 0) {
        literal_kalman_step(a[k], p[k], 2 * exact(prior.within[k]), parts(signals.y1[k]),
                            parts(signals.y2[k]), signals.noise[k]);
      }
      assert_close(rtf[k], {a[k].x(), a[k].y()}, 2e-3);
    }
  }
}

void mvdr_beam() {
  Random random(2);
  Signals signals(random);
  signals.next_frame(random, 3);
  Beam beam(bins);
  beam.rtf = signals.rtf;
  form_mvdr_beam(bins, signals.y1, signals.y2, signals.noise, 0, beam);
  for (int k = 0; k < bins; ++k) {
    const Vector2cd d{1, exact(signals.rtf[k])};
    const Vector2cd whitened = exact(signals.noise[k]).inverse() * d;
    const Vector2cd weights = whitened / d.dot(whitened);
    assert_close((1 / signals.level[k]) * beam.output[k],
                 weights.dot(signals.y(k)) / double{signals.level[k]}, 5e-3);
  }
}

// By repeated squaring, which shares nothing with the kernels' closed forms.
Vector2cd principal_eigenvector(Matrix2cd matrix) {
  for (int i = 0; i < 30; ++i) {
    matrix = (matrix * matrix).normalized();
  }
  return matrix.col(0);
}

void covariance_estimators() {
  Random random(3);
  const Signals signals(random);
  CovarianceBins input(bins);
  for (int k = 0; k < bins; ++k) {
    const Covariance sum = mix(outer_product({3, 0}, 3 * signals.rtf[k]), draw_covariance(random), 0.3F);
    input.set(k, signals.noise[k] - (-square(signals.level[k])) * sum);
  }
  for (const auto kind : {RtfEstimatorKind::evd, RtfEstimatorKind::cw, RtfEstimatorKind::cs}) {
    ComplexBins rtf(bins);
    estimate_rtf_from_covariances(kind, bins, input, signals.noise, Bins(bins, 1), rtf);
    for (int k = 0; k < bins; ++k) {
      const Matrix2cd noise = exact(signals.noise[k]);
      const Matrix2cd speech = exact(input[k]) - noise;
      Vector2cd d = speech.col(0);
      if (kind == RtfEstimatorKind::evd) {
        d = principal_eigenvector(speech.normalized());
      } else if (kind == RtfEstimatorKind::cw) {
        d = noise * principal_eigenvector(noise.inverse() * speech);
      }
      assert_close(rtf[k], d(1) / d(0), 3e-3);
    }
  }
}

struct LiteralPresence {
  std::vector<double> probability, beta;
};

LiteralPresence literal_presence(const Signals& signals, const CovarianceBins& input,
                                 const std::vector<Matrix2cd>& noise) {
  LiteralPresence result;
  std::vector<double> psi;
  std::vector<double> long_psi;
  double mean_psi = 0;
  for (int k = 0; k < bins; ++k) {
    const Matrix2cd inverse = noise[k].inverse();
    const Vector2cd y = signals.y(k);
    psi.push_back(y.dot(inverse * y).real());
    mean_psi += psi[k] / bins;
    long_psi.push_back((inverse * exact(input[k])).trace().real());
    result.beta.push_back(std::max(y.dot(inverse * (exact(input[k]) - noise[k]) * inverse * y).real(), 0.0));
  }
  for (int k = 0; k < bins; ++k) {
    double nearby = 0;
    for (int i = std::max(k - 15, 0); i <= std::min(k + 15, bins - 1); ++i) {
      nearby += psi[i] * std::pow(std::cos(G_PI * (i - k) / 32), 2) / 16;
    }
    const bool quiet = psi[k] < 11.07 && nearby < 11.07 && mean_psi < 11.07;
    const double q = quiet ? std::clamp((3.97 - long_psi[k]) / (3.97 - 2), 0.0, 0.99) : 0;
    const double xi = std::max(long_psi[k] - 2, 0.0);
    result.probability.push_back(1 / (1 + q / (1 - q) * (1 + xi) * std::exp(-result.beta[k] / (1 + xi))));
  }
  return result;
}

// Each frame starts from the kernel's own covariance, or a threshold crossed a frame apart would part the
// two.
void multichannel_speech_presence() {
  constexpr int first_frames = 6;
  constexpr float rate = 0.08F;
  Random random(4);
  Signals signals(random);
  McSpp tracker(Framing::nearest(8000, 0.032, 0.5));
  CovarianceBins input(bins);
  const double seconds = -0.016 / std::log(1 - double{rate});
  tracker.set_time_constants(seconds, seconds);
  const CovarianceBins& noise = tracker.noise();
  std::vector<double> smoothed(bins);
  int compared = 0;
  int differing = 0;
  for (int frame = 0; frame < 120; ++frame) {
    signals.next_frame(random, frame > 60 && frame % 20 < 5 ? 4 : 0);
    std::vector<Matrix2cd> before;
    for (int k = 0; k < bins; ++k) {
      input.set(k, mix(input[k], outer_product(signals.y1[k], signals.y2[k]), rate));
      before.push_back(exact(noise[k]));
    }
    tracker.track(signals.y1, signals.y2);
    if (frame < first_frames) {
      continue;
    }
    const auto updated = [&](int k, double presence) -> Matrix2cd {
      return before[k] + rate * (1 - presence) * (signals.y(k) * signals.y(k).adjoint() - before[k]);
    };
    const LiteralPresence first = literal_presence(signals, input, before);
    std::vector<Matrix2cd> provisional;
    for (int k = 0; k < bins; ++k) {
      smoothed[k] = 0.6 * smoothed[k] + 0.4 * first.probability[k];
      provisional.push_back(updated(k, smoothed[k]));
    }
    const LiteralPresence second = literal_presence(signals, input, provisional);
    for (int k = 0; k < bins; ++k, ++compared) {
      const bool same = std::abs(tracker.presence()[k] - second.probability[k]) < 0.01 &&
                        std::abs(tracker.beta()[k] - second.beta[k]) < 0.02 * (1 + second.beta[k]) &&
                        exact(noise[k]).isApprox(updated(k, second.probability[k]), 5e-3);
      differing += same ? 0 : 1;
    }
  }
  // The diagonal loading tips the few values that lie on a threshold.
  g_assert_cmpint(differing, <, compared / 200);
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/equations/kalman", kalman_filter);
  g_test_add_func("/equations/mvdr", mvdr_beam);
  g_test_add_func("/equations/evd-cw-cs", covariance_estimators);
  g_test_add_func("/equations/mc-spp", multichannel_speech_presence);
  return g_test_run();
}
