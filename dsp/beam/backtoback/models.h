// The statistical models of section 2.4 and their probabilities (eq. 11). Each serves a frame or a bin, and
// is free of branches so that it vectorises.
#pragma once

#include "beam/backtoback/sides.h"
#include "core/fast_math.h"

namespace dualmic::backtoback {

// The share that a frame gets in each model: T / tau for the class that it belongs to, else 0.
struct Learning {
  float noise;
  float voice;
};

// Eq. 11 for both sides, from likelihoods. `weight` is the prior of the side that is asked about.
inline Sides<float> posteriors(float front, float rear, float noise, float weight) {
  const float front_total = weight * front + rear + noise;
  const float rear_total = weight * rear + front + noise;
  const float scale = weight / (front_total * rear_total);
  return {scale * front * rear_total, scale * rear * front_total};
}

// These keep a level model from taking a lasting source for noise, or from collapsing on a steady one. In dB.
struct LevelBounds {
  float mean;
  float least_deviation;
  float most_deviation;
  float least_scale;
};

// Of the level of the front beam over the rear one, in dB.
struct LevelModel {
  // Eqs. 5 and 8.
  LevelModel after(float difference, Learning learning, const LevelBounds& bounds) const {
    const float new_mean = clamp(mix(mean, difference, learning.noise), -bounds.mean, bounds.mean);
    const float offset = difference - new_mean;
    return {new_mean,
            clamp(mix(variance, square(offset), learning.noise), square(bounds.least_deviation),
                  square(bounds.most_deviation)),
            max(mix(front_scale, offset, offset > 0 ? learning.voice : 0), bounds.least_scale),
            max(mix(rear_scale, -offset, offset < 0 ? learning.voice : 0), bounds.least_scale)};
  }

  // Eqs. 6, 7 and 11. The three densities are multiplied by their denominators and divided by the Gaussian.
  Sides<float> probabilities(float difference, float weight) const {
    constexpr float root_half_pi = 1.2533141F;
    constexpr float certain = 20;  // a log likelihood ratio
    const float offset = difference - mean;
    const bool ahead = offset > 0;
    const float scale = ahead ? front_scale : rear_scale;
    const float distance = std::abs(offset);
    const float tail =
        fast_exp(min(distance * (distance * scale - 2 * variance) / (2 * variance * scale), certain));
    const float half_bell = root_half_pi * std::sqrt(variance);
    const float front_area = front_scale + half_bell;
    const float rear_area = rear_scale + half_bell;
    return posteriors((ahead ? tail : 1) * rear_area * 2 * half_bell,
                      (ahead ? 1 : tail) * front_area * 2 * half_bell, front_area * rear_area, weight);
  }

  float mean;
  float variance;
  float front_scale;  // theta
  float rear_scale;
};

// Of the delay of the rear microphone, as a share of the travel time between the two: Gaussians of one
// variance, at 1 for the front, -1 for the rear and 0 for noise (section 2.4.3).
struct DelayModel {
  static constexpr float least_variance = 0.1F;
  static constexpr float longest_delay = 2;

  DelayModel after(float delay, Learning learning) const {
    const float after_noise = mix(variance, square(delay), learning.noise);
    return {max(mix(after_noise, square(std::abs(delay) - 1), learning.voice), least_variance)};
  }

  Sides<float> probabilities(float delay, float weight) const {
    const float precision = 1 / variance;
    return posteriors(fast_exp((delay - 0.5F) * precision), fast_exp((-delay - 0.5F) * precision), 1, weight);
  }

  float variance = 0.5F;
};

// One factor of eq. 12.
inline Sides<float> with_gain(Sides<float> probability, float gain) {
  return {mix(probability.front, 1, gain), mix(probability.rear, 1, gain)};
}

// What the features need to know, of the settings and of the frame.
struct FeatureStep {
  Learning learning;
  float weight;
  float gain;
};

}  // namespace dualmic::backtoback
