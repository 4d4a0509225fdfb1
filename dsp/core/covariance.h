// 2x2 algebra of y = [Y1, Y2].
#pragma once

#include "core/bins.h"

namespace dualmic {

// A Hermitian matrix; cross is E[Y1 Y2*].
struct Covariance {
  float first = 0;
  float second = 0;
  Complex cross;
};

constexpr Covariance outer_product(Complex y1, Complex y2) { return {norm(y1), norm(y2), y1 * conj(y2)}; }

constexpr Covariance mix(Covariance from, Covariance to, float share) {
  return {mix(from.first, to.first, share), mix(from.second, to.second, share),
          mix(from.cross, to.cross, share)};
}

constexpr Covariance operator+(Covariance a, Covariance b) {
  return {a.first + b.first, a.second + b.second, a.cross + b.cross};
}

constexpr Covariance operator-(Covariance a, Covariance b) {
  return {a.first - b.first, a.second - b.second, a.cross - b.cross};
}

constexpr Covariance operator*(float scale, Covariance c) {
  return {scale * c.first, scale * c.second, scale * c.cross};
}

constexpr float trace(Covariance c) { return c.first + c.second; }
constexpr float determinant(Covariance c) { return c.first * c.second - norm(c.cross); }

// tr(a^-1 b) det(a).
constexpr float adjugate_product(Covariance a, Covariance b) {
  return a.second * b.first + a.first * b.second - 2 * (a.cross * conj(b.cross)).re;
}

// Adds to the diagonal, so that the matrix can be inverted in single precision.
constexpr Covariance loaded(Covariance c) {
  const float load = 1e-4F * trace(c) + tiny_power;
  return {c.first + load, c.second + load, c.cross};
}

// E|Y2 - rtf Y1|^2.
constexpr float blocked_power(Covariance c, Complex rtf) {
  return max(c.second + norm(rtf) * c.first - 2 * (rtf * c.cross).re, 0);
}

class CovarianceBins {
public:
  explicit CovarianceBins(int count) : first_(count), second_(count), cross_(count) {}

  Covariance operator[](int k) const { return {first_[k], second_[k], cross_[k]}; }
  void set(int k, Covariance value) {
    first_[k] = value.first;
    second_[k] = value.second;
    cross_.set(k, value.cross);
  }
  void clear() {
    first_.fill(0);
    second_.fill(0);
    cross_.fill({});
  }

private:
  Bins first_, second_;
  ComplexBins cross_;
};

}  // namespace dualmic
