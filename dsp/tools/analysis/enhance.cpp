#include "tools/analysis/enhance.h"

namespace dualmic::offline {
namespace {

// Hands the filters that it last saw to other streams.
struct FilterRelay : FrameObserver, FrameHandler {
  explicit FilterRelay(int bins) : filters(bins) {}

  void observe(const Frame& /*frame*/, const OutputFilters& seen, Processor& /*processor*/) override {
    filters = seen;
  }
  const OutputFilters& filters_for(const Frame& /*frame*/) override { return filters; }

  OutputFilters filters;
};

Stereo noise_of(Stereo mixture, const Stereo& speech) {
  mixture.add(speech, -1);
  return mixture;
}

}  // namespace

std::vector<float> enhance(Enhancer& enhancer, const Stereo& input, int channels) {
  std::vector<float> output(input.frames() * channels);
  const std::size_t written = enhancer.process(input.samples.data(), input.frames(), output.data(), channels);
  enhancer.drain(output.data() + written * channels, channels);
  return output;
}

Mono enhance(const Stereo& input, const Settings& settings, const Profile& profile) {
  Enhancer enhancer(settings, profile, input.rate);
  return enhance(enhancer, input);
}

EnhancedScene enhance_scene(const Stereo& mixture, const Stereo& speech, const Settings& settings,
                            const Profile& profile) {
  Enhancer enhancer(settings, profile, mixture.rate);
  const Framing framing = enhancer.framing();
  FilterRelay relay(framing.bins());
  enhancer.set_observer(&relay);
  const Stereo noise = noise_of(mixture, speech);
  Stft speech_stream(framing);
  Stft noise_stream(framing);
  speech_stream.set_remove_offset(!settings.bypass);
  noise_stream.set_remove_offset(!settings.bypass);

  const std::size_t frames = mixture.frames();
  EnhancedScene result{Mono(frames), {Mono(frames), Mono(frames)}};
  auto& [speech_out, noise_out] = result.components;
  std::size_t done = 0;
  for (std::size_t start = 0; start < frames; start += framing.hop) {
    const std::size_t count = std::min<std::size_t>(framing.hop, frames - start);
    const std::size_t written =
        enhancer.process(&mixture.samples[2 * start], count, &result.mixture[done], 1);
    speech_stream.process(&speech.samples[2 * start], count, &speech_out[done], 1, relay);
    noise_stream.process(&noise.samples[2 * start], count, &noise_out[done], 1, relay);
    done += written;
  }
  // The filters stand still while the padding goes through.
  enhancer.drain(result.mixture.data() + done, 1);
  speech_stream.drain(speech_out.data() + done, 1, relay);
  noise_stream.drain(noise_out.data() + done, 1, relay);
  return result;
}

Components unfiltered_components(const Stereo& mixture, const Stereo& speech, const Settings& settings) {
  const bool turned =
      settings.method == Method::back_to_back && settings.back_to_back.look == backtoback::Look::rear;
  const Framing framing = Framing::nearest(mixture.rate, settings.frame_duration, settings.overlap);
  FilterRelay passthrough(framing.bins());
  if (settings.primary_channel != static_cast<int>(turned)) {
    passthrough.filters.left.swap_inputs();
  }
  const auto pass = [&](const Stereo& part) {
    Stft stream(framing);
    stream.set_remove_offset(!settings.bypass);
    Mono output(part.frames());
    const std::size_t written =
        stream.process(part.samples.data(), part.frames(), output.data(), 1, passthrough);
    stream.drain(output.data() + written, 1, passthrough);
    return output;
  };
  return {pass(speech), pass(noise_of(mixture, speech))};
}

}  // namespace dualmic::offline
