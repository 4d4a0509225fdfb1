// The tools take a scene in pieces. These take one that is in memory.
#pragma once

#include "tools/analysis/enhance.h"

namespace dualmic::test {

inline offline::SceneReader reader_of(offline::Stereo mixture, offline::Stereo speech) {
  return [mixture = std::move(mixture), speech = std::move(speech)](std::size_t frames) mutable {
    const std::size_t count = 2 * std::min(frames, mixture.frames());
    return offline::SceneAudio{{mixture.rate, offline::take_first(mixture.samples, count)},
                               {speech.rate, offline::take_first(speech.samples, count)}};
  };
}

inline offline::EnhancedScene enhance_whole(const offline::Stereo& mixture, const offline::Stereo& speech,
                                            const Settings& settings, const Profile& profile = {}) {
  offline::EnhancedScene whole;
  const auto append = [](offline::Mono& to, const offline::Mono& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  offline::enhance_scene(reader_of(mixture, speech), mixture.rate, settings, profile,
                         [&](const offline::EnhancedScene& piece) {
                           append(whole.before.speech, piece.before.speech);
                           append(whole.before.noise, piece.before.noise);
                           append(whole.after.speech, piece.after.speech);
                           append(whole.after.noise, piece.after.noise);
                           append(whole.mixture, piece.mixture);
                         });
  return whole;
}

}  // namespace dualmic::test
