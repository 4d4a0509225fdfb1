// The ways in which a device can spoil what its microphones hear.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/fast_math.h"
#include "faults/fault.h"
#include "support/spoken_scene.h"

namespace dualmic::test {

inline constexpr auto talker_rms = static_cast<float>(speech_level);

inline offline::Mono low_passed(offline::Mono signal, double hz, int rate) {
  const float share = smoothing(2 * std::numbers::pi / rate, 1 / hz);
  float state = 0;
  for (float& sample : signal) {
    sample = state = mix(state, sample, share);
  }
  return signal;
}

// What a damaged channel is made from, at one instant.
struct Sample {
  float own, other;
  float earlier;  // its own, a quarter of a millisecond ago
  float muffled;
  float hiss, rumble;  // at the level of speech
  double time;
};

struct Damage {
  const char* name;
  faults::FaultKind kind;
  float (*apply)(const Sample&);
  bool on_both = false;
};

inline float buzz(double time) { return 3 * talker_rms * static_cast<float>(std::fmod(100 * time, 1) - 0.5); }

inline constexpr auto damages = [] {
  using enum faults::FaultKind;
  return std::array{
      Damage{"dead", dead, [](const Sample&) { return 0.0F; }},
      Damage{"stuck", dead, [](const Sample&) { return 0.3F; }},
      Damage{"unplugged", dead, [](const Sample& s) { return 0.02F * s.hiss; }},
      Damage{"not-a-number", dead, [](const Sample&) { return std::numeric_limits<float>::quiet_NaN(); }},
      Damage{"thumping", dead,
             [](const Sample& s) {
               const double since = std::fmod(s.time + 0.02 * std::sin(40 * s.time), 0.11);
               return static_cast<float>(3 * talker_rms * std::exp(-90 * since)) + 0.003F * buzz(s.time);
             }},
      Damage{"duplicated", duplicated, [](const Sample& s) { return s.other; }},
      Damage{"antiphase", duplicated, [](const Sample& s) { return -0.8F * s.other; }},
      Damage{"inverted", inverted, [](const Sample& s) { return -s.own; }},
      Damage{"10-dB-down", none, [](const Sample& s) { return 0.3F * s.own; }},
      Damage{"25-dB-down", weak, [](const Sample& s) { return 0.056F * s.own + 0.002F * s.hiss; }},
      Damage{"covered", weak, [](const Sample& s) { return 0.3F * s.muffled + 0.002F * s.hiss; }},
      Damage{"loud-hiss", hissing, [](const Sample& s) { return s.own + 4 * s.hiss; }},
      Damage{"soft-hiss", hissing, [](const Sample& s) { return s.own + 0.5F * s.hiss; }},
      Damage{"wind", hissing,
             [](const Sample& s) {
               return s.own + static_cast<float>(5 + 3 * std::sin(5 * s.time)) * s.rumble;
             }},
      Damage{
          "clicks", hissing,
          [](const Sample& s) { return s.own + (std::abs(s.hiss) > 2.7F * talker_rms ? 10 * s.hiss : 0); }},
      Damage{"dropouts", dead, [](const Sample& s) { return std::fmod(s.time, 0.5) < 0.1 ? 0 : s.own; }},
      Damage{"clipped", clipping, [](const Sample& s) { return std::clamp(s.own, -talker_rms, talker_rms); }},
      Damage{"overloaded", clipping,
             [](const Sample& s) { return std::clamp(s.own / talker_rms, -1.0F, 1.0F); }, true},
      Damage{"late", late, [](const Sample& s) { return s.earlier; }},
      Damage{"offset", offset, [](const Sample& s) { return s.own + 0.2F; }},
      Damage{"buzz", none, [](const Sample& s) { return s.own + buzz(s.time); }, true},
  };
}();

inline const Damage& damage_named(std::string_view name) { return find_named(damages, name, "damage"); }

// From and to are in seconds.
inline offline::Stereo damaged(const offline::Stereo& healthy, const Damage& damage, int channel,
                               double from = 0, double to = 1e9) {
  const int rate = healthy.rate;
  offline::Random random(channel);
  offline::Stereo noise = offline::sensor_noise(rate, healthy.frames(), random);
  noise.scale(talker_rms);
  const offline::Mono rumble = low_passed(low_passed(noise.channel(0), 150, rate), 150, rate);
  const auto rumble_gain = static_cast<float>(std::sqrt(rate / 240.0));
  const auto lag = static_cast<std::size_t>(rate / 4000);
  offline::Stereo result = healthy;
  for (const int c : {0, 1}) {
    if (c != channel && !damage.on_both) {
      continue;
    }
    const offline::Mono muffled = low_passed(healthy.channel(c), 400, rate);
    for (std::size_t i = 0; i < healthy.frames(); ++i) {
      if (const double time = static_cast<double>(i) / rate; time >= from && time < to) {
        result.at(i, c) =
            damage.apply({healthy.at(i, c), healthy.at(i, 1 - c), healthy.at(i - std::min(i, lag), c),
                          muffled[i], noise.at(i, 1), rumble_gain * rumble[i], time});
      }
    }
  }
  return result;
}

inline Setting back_to_back() { return {.device = offline::Device::back_to_back(), .place = {10, 0.6}}; }

inline offline::Stereo swapped(offline::Stereo stereo) {
  for (std::size_t i = 0; i < stereo.frames(); ++i) {
    std::swap(stereo.at(i, 0), stereo.at(i, 1));
  }
  return stereo;
}

inline Setting close_talk() {
  return {.device = offline::Device::omnis(0.14), .place = {10, 0.11}, .snr_db = 5};
}

}  // namespace dualmic::test
