#pragma once

#include <cstdint>
#include <optional>

#include "engine/enhancer.h"
#include "tools/training/backpropagation.h"
#include "tools/training/training_example.h"

namespace dualmic::training {

// An endless series of examples, run through the product's own stages a chunk at a time.
class TrainingStream {
public:
  TrainingStream(const Sources& sources, std::uint64_t seed) : sources_(sources), random_(seed) {}

  // Runs the next chunk with `fixed_point`, which is `exact` rounded, and adds to `gradient`.
  LossTerms run_chunk(const neural::Weights& fixed_point, const FloatWeights& exact, FloatWeights& gradient);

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
