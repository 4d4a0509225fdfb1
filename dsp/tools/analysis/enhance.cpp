#include "tools/analysis/enhance.h"

namespace dualmic::offline {
namespace {

constexpr std::size_t hops_per_piece = 256;

// One part of a mixture, put through filters that were made for the whole.
class FilteredPart {
public:
  FilteredPart(const Framing& framing, bool remove_offset)
      : hop_(framing.hop), hops_to_skip_(framing.span / hop_ - 1), analyser_(framing), synthesiser_(framing) {
    analyser_.set_remove_offset(remove_offset);
  }

  // Zeros follow the end of `part`.
  void run_hop(const Stereo& part, std::size_t start, const OutputFilters& filters) {
    const FlushDenormals flush;
    start = std::min(start, part.frames());
    analyser_.add(part.samples.data() + 2 * start,
                  static_cast<int>(std::min<std::size_t>(hop_, part.frames() - start)));
    synthesiser_.add(analyser_.analyse(), filters, 1);
    if (hops_to_skip_ > 0) {
      --hops_to_skip_;
      return;
    }
    output_.resize(output_.size() + hop_);
    synthesiser_.read(0, hop_, &*(output_.end() - hop_), 1);
  }

  // The oldest output, which is in step with the input.
  Mono take(std::size_t frames) { return take_first(output_, frames); }

private:
  int hop_, hops_to_skip_;
  Analyser analyser_;
  Synthesiser synthesiser_;
  Mono output_;
};

}  // namespace

void enhance_scene(const SceneReader& read, int rate, const Settings& settings, const Profile& profile,
                   const std::function<void(const EnhancedScene&)>& visit) {
  Enhancer enhancer(settings, profile, rate);
  const Framing framing = enhancer.framing();
  OutputFilters passthrough(framing.bins());
  if (settings.primary_channel != static_cast<int>(looks(settings, backtoback::Look::rear))) {
    passthrough.left.swap_inputs();
  }
  const auto new_part = [&] { return FilteredPart(framing, !settings.bypass); };
  auto [speech, noise, reference, kept_speech, kept_noise] =
      std::array{new_part(), new_part(), new_part(), new_part(), new_part()};

  const std::size_t piece = hops_per_piece * framing.hop;
  for (bool last = false; !last;) {
    const SceneAudio audio = read(piece);
    const std::size_t frames = audio.mixture.frames();
    last = frames < piece;
    Stereo rest = audio.mixture;
    rest.add(audio.speech, -1);
    Mono output(frames + enhancer.held());
    std::size_t made = 0;
    // The filters stand still while the padding goes through.
    for (std::size_t start = 0; start < frames + (last ? framing.span : 0); start += framing.hop) {
      if (start < frames) {
        made += enhancer.process(&audio.mixture.samples[2 * start],
                                 std::min<std::size_t>(framing.hop, frames - start), &output[made], 1);
      }
      speech.run_hop(audio.speech, start, passthrough);
      noise.run_hop(rest, start, passthrough);
      reference.run_hop(audio.reference.samples.empty() ? audio.speech : audio.reference, start, passthrough);
      kept_speech.run_hop(audio.speech, start, enhancer.filters());
      kept_noise.run_hop(rest, start, enhancer.filters());
    }
    made += last ? enhancer.drain(output.data() + made, 1) : 0;
    output.resize(made);
    visit({{speech.take(made), noise.take(made)},
           reference.take(made),
           {kept_speech.take(made), kept_noise.take(made)},
           std::move(output)});
  }
}

}  // namespace dualmic::offline
