#include "tools/analysis/enhance.h"

namespace dualmic::offline {
namespace {

// One part of a mixture, put through filters that were made for the whole.
class FilteredPart {
public:
  FilteredPart(const Stereo& part, const Framing& framing, bool remove_offset)
      : part_(part),
        framing_(framing),
        analyser_(framing),
        synthesiser_(framing),
        output_(part.frames() + 2L * framing.size) {
    analyser_.set_remove_offset(remove_offset);
  }

  void run_hop(const OutputFilters& filters) {
    const FlushDenormals flush;
    const std::size_t start = std::min(position_, part_.frames());
    analyser_.add(part_.samples.data() + 2 * start,
                  static_cast<int>(std::min<std::size_t>(framing_.hop, part_.frames() - start)));
    synthesiser_.add(analyser_.analyse(), filters, 1);
    synthesiser_.read(0, framing_.hop, &output_[position_], 1);
    position_ += framing_.hop;
  }

  // Runs the remaining hops, and returns the output in step with the input.
  Mono finish(const OutputFilters& filters) {
    const std::ptrdiff_t lag = framing_.size - framing_.hop;
    while (position_ < part_.frames() + lag) {
      run_hop(filters);
    }
    return {output_.begin() + lag, output_.begin() + lag + static_cast<std::ptrdiff_t>(part_.frames())};
  }

private:
  const Stereo& part_;
  Framing framing_;
  Analyser analyser_;
  Synthesiser synthesiser_;
  Mono output_;
  std::size_t position_ = 0;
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
  const Stereo noise = noise_of(mixture, speech);
  FilteredPart speech_part(speech, framing, !settings.bypass);
  FilteredPart noise_part(noise, framing, !settings.bypass);

  const std::size_t frames = mixture.frames();
  Mono output(frames);
  std::size_t done = 0;
  for (std::size_t start = 0; start < frames; start += framing.hop) {
    const std::size_t count = std::min<std::size_t>(framing.hop, frames - start);
    done += enhancer.process(&mixture.samples[2 * start], count, &output[done], 1);
    speech_part.run_hop(enhancer.filters());
    noise_part.run_hop(enhancer.filters());
  }
  // The filters stand still while the padding goes through.
  enhancer.drain(output.data() + done, 1);
  return {std::move(output), {speech_part.finish(enhancer.filters()), noise_part.finish(enhancer.filters())}};
}

Components unfiltered_components(const Stereo& mixture, const Stereo& speech, const Settings& settings) {
  const bool turned = looks(settings, backtoback::Look::rear);
  const Framing framing = Framing::nearest(mixture.rate, settings.frame_duration, settings.overlap);
  OutputFilters passthrough(framing.bins());
  if (settings.primary_channel != static_cast<int>(turned)) {
    passthrough.left.swap_inputs();
  }
  const auto pass = [&](const Stereo& part) {
    return FilteredPart(part, framing, !settings.bypass).finish(passthrough);
  };
  return {pass(speech), pass(noise_of(mixture, speech))};
}

}  // namespace dualmic::offline
