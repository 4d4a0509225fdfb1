#pragma once

#include <cstdint>
#include <optional>

#include "engine/enhancer.h"
#include "tools/training/backpropagation.h"
#include "tools/training/training_example.h"

namespace dualmic::training {

// The network's states before a chunk and after each of its frames, and what it should have given.
struct Chunk {
  static constexpr int most_bins = 513;

  // `fixed_point` is what the chunk was run with, which is `exact` rounded.
  LossTerms add_gradient(const neural::Weights& fixed_point, const FloatWeights& exact,
                         FloatWeights& gradient) const;

  Framing framing{};
  float log_pace = 0;
  bool ends_example = false;
  Loss* loss = nullptr;
  std::vector<neural::HalfState> presence{chunk_frames + 1}, gain{chunk_frames + 1};
  std::vector<FrameTruth> truth{chunk_frames, FrameTruth(most_bins)};
  std::vector<OutputRows> masks{chunk_frames}, gains{chunk_frames};
};

// An endless series of examples, run through the product's own stages a chunk at a time.
class TrainingStream {
public:
  TrainingStream(const Sources& sources, std::uint64_t seed) : sources_(sources), random_(seed) {}

  // A chunk takes 15 MB, so the streams on one thread share it: it lasts until the next of them runs.
  const Chunk& run_chunk(const neural::Weights& weights);

private:
  struct Run {
    Run(const TrainingScene& scene, Random& random);
    // Analyses the next hop of the mixture and of the targets.
    std::array<Frame, 3> next_frames();

    TrainingExample example;
    std::array<Analyser, 3> analysers;
    std::unique_ptr<Processor> processor;
    OutputFilters filters;
    Loss loss;
    std::size_t position = 0;
  };

  void start_example();

  const Sources& sources_;
  Random random_;
  std::optional<TrainingScene> scene_;
  int examples_left_ = 0;
  std::optional<Run> run_;
  int chunks_left_ = 0;
};

}  // namespace dualmic::training
