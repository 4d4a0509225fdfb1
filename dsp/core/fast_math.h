// Scalar maths that the compiler can vectorise, which libm's and std::complex's cannot be.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace dualmic {

inline constexpr double speed_of_sound = 343.0;  // m/s

inline constexpr float db_per_power_doubling = 3.0103F;

// Added to powers before a division or a logarithm: about -170 dBFS in one bin.
inline constexpr float tiny_power = 1e-15F;

// By value: the references of std::min and std::max can stop vectorisation.
constexpr float min(float a, float b) { return a < b ? a : b; }
constexpr float max(float a, float b) { return a > b ? a : b; }
constexpr float clamp(float x, float low, float high) { return min(max(x, low), high); }
constexpr float square(float x) { return x * x; }
constexpr float mix(float from, float to, float share) { return from + share * (to - from); }

// From 0 at `low` to 1 at `high`.
constexpr float ramp(float x, float low, float high) { return clamp((x - low) / (high - low), 0, 1); }

// For positive, normal x. The error is below 2e-5.
inline float fast_log2(float x) {
  constexpr std::int32_t root_half = 0x3f3504f3;
  constexpr std::int32_t exponent_unit = 1 << 23;
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t exponent = (bits - root_half) >> 23;
  const float m = std::bit_cast<float>(bits - exponent * exponent_unit) - 1;
  return static_cast<float>(exponent) +
         m * (1.44257797F + m * (-0.72024143F + m * (0.48668687F + m * (-0.39458249F + m * 0.25266706F))));
}

inline float fast_db(float power) { return db_per_power_doubling * fast_log2(power); }

// Saturates at 2^-100 and 2^100. The relative error is below 1e-5.
inline float fast_exp2(float x) {
  const float limited = clamp(x, -100, 100);
  const auto biased = static_cast<std::int32_t>(limited + 127.5F);
  const float f = limited - static_cast<float>(biased - 127);
  return std::bit_cast<float>(biased << 23) *
         (1 + f * (0.69312420F + f * (0.24024100F + f * (0.05590642F + f * 0.00958276F))));
}

inline float fast_exp(float x) { return fast_exp2(x * std::numbers::log2e_v<float>); }

// A minimax rational function. The error is below 5e-5.
inline float fast_sigmoid(float x) {
  // Limiting the magnitude as an integer takes half the instructions of two comparisons.
  constexpr std::int32_t magnitude = 0x7fffffff;
  constexpr auto limit = std::bit_cast<std::int32_t>(10.4F);
  const auto bits = std::bit_cast<std::int32_t>(x);
  const auto t =
      std::bit_cast<float>(((bits & magnitude) < limit ? bits & magnitude : limit) | (bits & ~magnitude));
  const float s = t * t;
  return 0.5F + t * ((s + 635.86771F) * s + 25165.462F) / ((78.284976F * s + 10917.237F) * s + 100685.43F);
}

// The error is below 1e-4.
inline float fast_tanh(float x) { return 2 * fast_sigmoid(2 * x) - 1; }

// Where a parabola through three evenly spaced values peaks, in steps from the middle one.
constexpr float parabola_peak(float before, float middle, float after) {
  return clamp((after - before) / (2 * max(2 * middle - before - after, tiny_power)), -1, 1);
}

// The share of each new value in a first-order average that is updated every `step` seconds.
inline float smoothing(double step, double time_constant) {
  return static_cast<float>(-std::expm1(-step / time_constant));
}

inline double amplitude_from_db(double db) { return std::pow(10.0, db / 20); }
inline double power_from_db(double db) { return std::pow(10.0, db / 10); }
inline double db_from_power(double power) { return 10 * std::log10(power); }
constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }

struct Complex {
  float re = 0;
  float im = 0;
};

constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
constexpr Complex operator*(float scale, Complex a) { return {scale * a.re, scale * a.im}; }
constexpr Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
constexpr Complex conj(Complex a) { return {a.re, -a.im}; }
constexpr float norm(Complex a) { return a.re * a.re + a.im * a.im; }
constexpr Complex mix(Complex from, Complex to, float share) { return from + share * (to - from); }

// exp(j radians). The error is below 4e-7, besides the rounding of the angle.
inline Complex fast_phasor(float radians) {
  constexpr float pi = std::numbers::pi_v<float>;
  const auto half_turns = static_cast<std::int32_t>(radians / pi + std::copysign(0.5F, radians));
  const float x = radians - pi * static_cast<float>(half_turns);
  const float s = x * x;
  const auto term = [s](float divisor, float rest) {
    return 1 - s * (1 / divisor) * rest;
  };  // of Taylor's series
  const Complex near{term(2, term(12, term(30, term(56, term(90, term(132, 1)))))),
                     x * term(6, term(20, term(42, term(72, term(110, 1)))))};
  return static_cast<float>(1 - 2 * (half_turns & 1)) * near;
}

// sin(x) / x, for x that is not negative.
inline float fast_sinc(float x) { return fast_phasor(x + 1e-9F).im / (x + 1e-9F); }

}  // namespace dualmic
