// Changing a scene over time, and measuring what became of its parts.
#pragma once

#include "support/spoken_scene.h"
#include "support/whole_scene.h"

namespace dualmic::test {

inline Settings nothing_set() { return Settings::defaults(Method::mvdr); }

// dualmic-mvdr, told of the default Setting's device.
inline Settings aimed_at(double degrees) {
  Settings settings = Settings::defaults(Method::mvdr);
  settings.mic_spacing = Setting{}.device.spacing;
  settings.mvdr.direction = degrees;
  return settings;
}

inline void scale_between(offline::Stereo& sound, double from, double to, double gain) {
  const std::size_t end = std::min(static_cast<std::size_t>(to * sound.rate), sound.frames());
  for (auto i = 2 * static_cast<std::size_t>(from * sound.rate); i < 2 * end; ++i) {
    sound.samples[i] *= static_cast<float>(gain);
  }
}

// The change in level of each part of a scene, between two times in seconds.
class Outcome {
public:
  Outcome(const offline::Scene& scene, const Settings& settings, const Profile& profile = {})
      : rate_(scene.speech.rate), scene_(enhance_whole(scene.mixture(), scene.speech, settings, profile)) {}

  double speech_db(double from, double to) const {
    return change(scene_.before.speech, scene_.after.speech, from, to);
  }
  double noise_db(double from, double to) const {
    return change(scene_.before.noise, scene_.after.noise, from, to);
  }

private:
  double change(const offline::Mono& before, const offline::Mono& after, double from, double to) const {
    double energy_before = 0;
    double energy_after = 0;
    const std::size_t end = std::min(static_cast<std::size_t>(to * rate_), before.size());
    for (auto i = static_cast<std::size_t>(from * rate_); i < end; ++i) {
      energy_before += square(before[i]);
      energy_after += square(after[i]);
    }
    return db_from_power(energy_after / energy_before);
  }

  int rate_;
  offline::EnhancedScene scene_;
};

}  // namespace dualmic::test
