// Per-bin arrays, laid out for for_each_bin: one aligned, padded array for each real quantity.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <vector>

#include "core/fast_math.h"
#include "core/simd.h"

namespace dualmic {

template <class T>
struct VectorAligned {
  using value_type = T;
  static constexpr std::align_val_t alignment{max_lanes * sizeof(float)};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, alignment); }
  template <class U>
  struct rebind {
    using other = VectorAligned<U>;
  };
  bool operator==(const VectorAligned&) const = default;
};

class Bins {
public:
  explicit Bins(int count, float value = 0) : values_(padded(count), value) {}

  float& operator[](std::ptrdiff_t k) { return data()[k]; }
  float operator[](std::ptrdiff_t k) const { return data()[k]; }
  float* data() { return values_.data(); }
  const float* data() const { return values_.data(); }
  void fill(float value) { std::fill(values_.begin(), values_.end(), value); }

private:
  std::vector<float, VectorAligned<float>> values_;
};

struct ComplexBins {
  explicit ComplexBins(int count, Complex value = {}) : re(count, value.re), im(count, value.im) {}

  Complex operator[](int k) const { return {re[k], im[k]}; }
  void set(int k, Complex value) {
    re[k] = value.re;
    im[k] = value.im;
  }
  void fill(Complex value) {
    re.fill(value.re);
    im.fill(value.im);
  }

  Bins re, im;
};

// One channel of one frame. Its padding is zero.
using Spectrum = ComplexBins;

}  // namespace dualmic
