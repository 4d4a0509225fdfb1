// What trainer.py calls. Arrays of weights are the floats of a FloatWeights.
#include <deque>

#include "tools/training/training_stream.h"

using dualmic::training::FloatWeights;

namespace {

struct Trainer {
  dualmic::training::Sources sources;
  std::deque<dualmic::training::TrainingStream> streams;
  dualmic::neural::Weights fixed_point;
};

}  // namespace

extern "C" {

// A line "NAME ROWS COLUMNS BITS OFFSET" for each array, in the order of the weights file.
const char* trainer_arrays() {
  static const std::string text = [] {
    std::string lines;
    const auto weights = std::make_unique<FloatWeights>();
    dualmic::neural::for_each_array(
        [&](const std::string& name, auto& array, auto& fixed_point) {
          const int bits = sizeof fixed_point < sizeof array / 2 ? 8 : 16;
          const std::ptrdiff_t offset = array.values - reinterpret_cast<float*>(weights.get());
          lines += name + " " + std::to_string(array.rows) + " " + std::to_string(array.columns) + " " +
                   std::to_string(bits) + " " + std::to_string(offset) + "\n";
        },
        *weights, *std::make_unique<dualmic::neural::Weights>());
    return lines;
  }();
  return text.c_str();
}

Trainer* trainer_new(int streams, std::uint64_t seed) {
  auto* trainer = new Trainer;
  for (int stream = 0; stream < streams; ++stream) {
    trainer->streams.emplace_back(trainer->sources, seed * streams + stream);
  }
  return trainer;
}

// `kind` counts through speakers, performers, noises and responses. The samples must stay where they are.
void trainer_add_clip(Trainer* trainer, int kind, const std::int16_t* samples, std::size_t count,
                      double weight) {
  auto& [speakers, performers, noises, responses] = trainer->sources;
  std::array{&speakers, &performers, &noises, &responses}.at(kind)->add({samples, count}, weight);
}

void trainer_load_weights(Trainer* trainer, const char* file, std::size_t size) {
  dualmic::neural::read_weights({file, size}, trainer->fixed_point);
}

// Different streams may run on different threads. It adds to the gradient.
void trainer_run_chunk(Trainer* trainer, int stream, const FloatWeights* weights, FloatWeights* gradient,
                       dualmic::training::LossTerms* terms) {
  *terms = trainer->streams.at(stream).run_chunk(trainer->fixed_point, *weights, *gradient);
}
}
