#include "tools/training/training_stream.h"

namespace dualmic::training {
namespace {

constexpr int examples_per_scene = 3;
constexpr int examples_per_leaning_scene = 7;
constexpr int most_bins = 513;

// About 15 MB, so the streams on one thread share it.
struct Workspace {
  std::vector<neural::HalfState> presence{chunk_frames + 1}, gain{chunk_frames + 1};
  std::vector<FrameTruth> truth{chunk_frames, FrameTruth(most_bins)};
  std::vector<OutputRows> masks{chunk_frames}, gains{chunk_frames}, of_outputs{chunk_frames};
  std::vector<neural::BlockInput> of_channels{chunk_frames};
};

void record_truth(const std::array<Frame, 3>& frames, const Beam& beam, bool pair, int bins,
                  FrameTruth& truth) {
  const auto copy = [bins](const Frame& frame, int channel, Spectrum& target) {
    for_each_bin(bins, [&, gain = frame.silent ? 0.0F : 1.0F, &source = frame.spectra[channel]](int k) {
      target.set(k, gain * source[k]);
    });
  };
  const auto& [mixture, masks, output] = frames;
  copy(mixture, 0, truth.input);
  copy(masks, 0, truth.voices);
  copy(masks, 1, truth.chosen);
  copy(output, 0, truth.wanted);
  for_each_bin(bins, [&, share = pair ? 1.0F : 0.0F](int k) {
    truth.cancelled.set(k, share * (truth.input[k] - beam.output[k]));
  });
}

}  // namespace

TrainingStream::Run::Run(const TrainingScene& scene, Random& random)
    : example(scene, random),
      analysers{Analyser(example.framing), Analyser(example.framing), Analyser(example.framing)},
      processor(make_processor(example.settings.method, example.framing, example.profile)),
      filters(example.framing.bins()),
      loss(example.framing) {
  processor->update(example.settings);
  while (position + example.framing.hop < static_cast<std::size_t>(example.framing.span)) {
    next_frames();
  }
}

std::array<Frame, 3> TrainingStream::Run::next_frames() {
  const auto analyse = [this](int index, const Stereo& sound) {
    analysers.at(index).add(&sound.samples[2 * position], example.framing.hop);
    return analysers.at(index).analyse();
  };
  const std::array frames{analyse(0, example.mixture), analyse(1, example.masks), analyse(2, example.output)};
  position += example.framing.hop;
  return frames;
}

void TrainingStream::start_example() {
  if (examples_left_ == 0) {
    scene_.emplace(sources_, random_);
    examples_left_ = scene_->leaning ? examples_per_leaning_scene : examples_per_scene;
  }
  --examples_left_;
  run_.emplace(*scene_, random_);
  chunks_left_ = run_->example.chunks;
}

LossTerms TrainingStream::run_chunk(const neural::Weights& fixed_point, const FloatWeights& exact,
                                    FloatWeights& gradient) {
  const FlushDenormals flush;
  if (chunks_left_ == 0) {
    start_example();
  }
  --chunks_left_;
  thread_local Workspace work;
  Run& run = *run_;
  LearnedChain& chain = run.processor->learned_chain();
  neural::Network& network = chain.network();
  network.use_weights(fixed_point);

  static_cast<neural::HalfMemory&>(work.presence[0]) = network.presence_memory();
  static_cast<neural::HalfMemory&>(work.gain[0]) = network.gain_memory();
  for (int t = 0; t < chunk_frames; ++t) {
    const std::array frames = run.next_frames();
    const double seconds = static_cast<double>(run.position) / rate;
    const bool pair = seconds < run.example.one_microphone.from || seconds >= run.example.one_microphone.to;
    const Spectra& microphones = frames[0].spectra;
    network.record_into(&work.presence[t + 1], &work.gain[t + 1]);
    run.processor->process(microphones[0], pair ? &microphones[1] : nullptr, run.filters);
    record_truth(frames, chain.beam(), pair, run.example.framing.speech_bins(), work.truth[t]);
    work.masks[t] = network.presence_memory().outputs;
    work.gains[t] = network.gain_memory().outputs;
  }

  // No gradient passes through the beam: the first half learns from its masks and from the channels.
  LossTerms terms;
  std::ranges::fill(work.of_channels, neural::BlockInput{});
  run.loss.of_gains(work.truth, work.gains, work.of_outputs, terms);
  backpropagate({fixed_point.gain, exact.gain, network.log_pace()}, work.gain, work.of_outputs,
                work.of_channels, gradient.gain);
  run.loss.of_masks(work.truth, work.masks, work.of_outputs, terms);
  backpropagate({fixed_point.presence, exact.presence, network.log_pace()}, work.presence, work.of_outputs,
                work.of_channels, gradient.presence);
  return terms;
}

}  // namespace dualmic::training
