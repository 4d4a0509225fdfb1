// The tools take sound in pieces. These take sound that is in memory, and return as much, aligned with it.
#pragma once

#include "tools/analysis/enhance.h"

namespace dualmic::test {

// One run through an existing Enhancer, which keeps what it learns. Returns 1 or 2 interleaved channels.
inline std::vector<float> enhance(Enhancer& enhancer, const offline::Stereo& input, int channels = 1) {
  std::vector<float> output(input.frames() * channels);
  const std::size_t written = enhancer.process(input.samples.data(), input.frames(), output.data(), channels);
  enhancer.drain(output.data() + written * channels, channels);
  return output;
}

inline offline::Mono enhance(const offline::Stereo& input, const Settings& settings,
                             const Profile& profile = {}) {
  Enhancer enhancer(settings, profile, input.rate);
  return enhance(enhancer, input);
}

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
