#pragma once

#include "core/covariance.h"
#include "core/framing.h"
#include "profile/geometry.h"

namespace dualmic {

// A covariance of the real and imaginary parts of an RTF.
struct Symmetric {
  float real, cross, imaginary;
};

constexpr Symmetric operator+(Symmetric a, Symmetric b) {
  return {a.real + b.real, a.cross + b.cross, a.imaginary + b.imaginary};
}
constexpr Symmetric operator*(float scale, Symmetric a) {
  return {scale * a.real, scale * a.cross, scale * a.imaginary};
}

class SymmetricBins {
public:
  explicit SymmetricBins(int count) : real_(count), cross_(count), imaginary_(count) {}

  Symmetric operator[](int k) const { return {real_[k], cross_[k], imaginary_[k]}; }
  void set(int k, Symmetric value) {
    real_[k] = value.real;
    cross_[k] = value.cross;
    imaginary_[k] = value.imaginary;
  }

private:
  Bins real_, cross_, imaginary_;
};

// RtfStatistics for each bin.
struct Prior {
  explicit Prior(int count)
      : bins(count), mean(count), between(count), within(count), leak(count), spread(count) {
    clear();
  }

  // For a prior with no preferred direction in the complex plane.
  void set(int k, Complex rtf, float rtf_leak) {
    constexpr float between_share = 0.2F;
    mean.set(k, rtf);
    between.set(k, rtf_leak * Symmetric{between_share / 2, 0, between_share / 2});
    within.set(k, rtf_leak * Symmetric{(1 - between_share) / 2, 0, (1 - between_share) / 2});
    leak[k] = rtf_leak;
    spread[k] = between_share * rtf_leak;
  }

  // `other` may have more bins.
  void copy_from(const Prior& other) {
    spacing = other.spacing;
    for_each_bin(bins, [&](int k) {
      mean.set(k, other.mean[k]);
      between.set(k, other.between[k]);
      within.set(k, other.within[k]);
      leak[k] = other.leak[k];
      spread[k] = other.spread[k];
    });
  }

  // Knowing nothing: the channels are unrelated, and equally loud.
  void clear() {
    for_each_bin(bins, [this](int k) { set(k, {}, 1); });
  }

  void model(const Geometry& geometry, const Framing& framing) {
    for_each_bin(
        bins, [this, model = GeometryModel(geometry), bin_hz = static_cast<float>(framing.bin_hz())](int k) {
          const GeometryModel::Point point = model.at(static_cast<float>(k) * bin_hz);
          mean.set(k, point.mean);
          between.set(k, {point.between, 0, point.between});
          within.set(k, {point.within, 0, point.within});
          leak[k] = 2 * (point.between + point.within);
          spread[k] = 2 * point.between;
        });
  }

  void sample(const RtfPrior& source, const Framing& framing) {
    const auto single = [](const RtfCovariance& c) {
      return Symmetric{static_cast<float>(c.real), static_cast<float>(c.cross),
                       static_cast<float>(c.imaginary)};
    };
    for (int k = 0; k < bins; ++k) {
      const RtfStatistics statistics = statistics_at(source, k * framing.bin_hz());
      mean.set(k, {static_cast<float>(statistics.mean.real()), static_cast<float>(statistics.mean.imag())});
      between.set(k, single(statistics.between));
      within.set(k, single(statistics.within));
      leak[k] = max(static_cast<float>(statistics.leak()), least_leak);
      spread[k] = static_cast<float>(statistics.between.trace());
    }
  }

  static constexpr float least_leak = 1e-3F;

  int bins;
  float spacing = 0;  // of the microphones, in metres; 0 if it is not known
  ComplexBins mean;
  SymmetricBins between, within;
  Bins leak;
  Bins spread;  // the part of the leak that comes from one place differing from another
};

// An RTF beyond this says only that the reference microphone heard nothing.
constexpr Complex limited_rtf(Complex rtf) { return {clamp(rtf.re, -30, 30), clamp(rtf.im, -30, 30)}; }

}  // namespace dualmic
