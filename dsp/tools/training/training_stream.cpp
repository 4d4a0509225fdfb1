#include "tools/training/training_stream.h"

namespace dualmic::training {
namespace {

constexpr int examples_per_scene = 3;
constexpr int examples_per_leaning_scene = 7;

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

const Chunk& TrainingStream::run_chunk(const neural::Weights& weights) {
  const FlushDenormals flush;
  if (chunks_left_ == 0) {
    start_example();
  }
  --chunks_left_;
  thread_local Chunk chunk;
  Run& run = *run_;
  LearnedChain& chain = run.processor->learned_chain();
  neural::Network& network = chain.network();
  network.use_weights(weights);
  chunk.framing = run.example.framing;
  chunk.log_pace = network.log_pace();
  chunk.ends_example = chunks_left_ == 0;
  chunk.loss = &run.loss;

  static_cast<neural::HalfMemory&>(chunk.presence[0]) = network.presence_memory();
  static_cast<neural::HalfMemory&>(chunk.gain[0]) = network.gain_memory();
  for (int t = 0; t < chunk_frames; ++t) {
    const std::array frames = run.next_frames();
    const double seconds = static_cast<double>(run.position) / rate;
    const bool pair = seconds < run.example.one_microphone.from || seconds >= run.example.one_microphone.to;
    const Spectra& microphones = frames[0].spectra;
    network.record_into(&chunk.presence[t + 1], &chunk.gain[t + 1]);
    run.processor->process(microphones[0], pair ? &microphones[1] : nullptr, run.filters);
    record_truth(frames, chain.beam(), pair, run.example.framing.speech_bins(), chunk.truth[t]);
    chunk.masks[t] = network.presence_memory().outputs;
    chunk.gains[t] = network.gain_memory().outputs;
  }
  return chunk;
}

// No gradient passes through the beam: the first half learns from its masks and from the channels.
LossTerms Chunk::add_gradient(const neural::Weights& fixed_point, const FloatWeights& exact,
                              FloatWeights& gradient) const {
  const FlushDenormals flush;
  thread_local std::vector<OutputRows> of_outputs(chunk_frames);
  thread_local std::vector<neural::BlockInput> of_channels(chunk_frames);
  std::ranges::fill(of_channels, neural::BlockInput{});
  LossTerms terms;
  loss->of_gains(truth, gains, of_outputs, terms);
  backpropagate({fixed_point.gain, exact.gain, log_pace}, gain, of_outputs, of_channels, gradient.gain);
  loss->of_masks(truth, masks, of_outputs, terms);
  backpropagate({fixed_point.presence, exact.presence, log_pace}, presence, of_outputs, of_channels,
                gradient.presence);
  return terms;
}

}  // namespace dualmic::training
