// A Stage over many frames, forward and backward, for model.py: PyTorch takes eight times as long over
// matrices this small. Arrays are [scene][frame][channel][band]; model.py checks the result.
#include <cstring>
#include <memory>

#include "mask/neural/stage.h"

namespace dualmic::learned {
namespace {

using Rows = std::array<Row, channels>;
using Side = std::array<Row, summary_channels>;

// Mirrored in model.py. The first stage has no `side` and no `input_gradient`; the second no `output`.
struct Arrays {
  std::ptrdiff_t scenes, frames;
  const float* weights;
  const Rows* input;
  const Side* side;
  Rows* states;  // one more frame, the first being given
  Rows* output;  // this and the next hold gradients on the way back
  Row* readout;
  Rows* input_gradient;
  Side* side_gradient;
  float* weights_gradient;
};

struct Joined {
  const Row& operator[](int channel) const {
    return channel < channels ? arrays.input[frame][channel] : arrays.side[frame][channel - channels];
  }
  const Arrays& arrays;
  std::ptrdiff_t frame;
};

template <int In, int Out>
Dense<Out, In> transposed(const Dense<In, Out>& layer) {
  Dense<Out, In> result{};
  for (int i = 0; i < In * Out; ++i) {
    result.weight[i % Out][i / Out] = layer.weight[i / Out][i % Out];
  }
  return result;
}

// Sums for the gradient of each weight, kept lane by lane until the end.
template <int Width, int In, int Out>
class StageGradient {
public:
  using Weights = StageWeights<In, Out>;

  explicit StageGradient(const Weights& weights)
      : weights_(weights),
        entry_(transposed(weights.entry)),
        cell_(transposed(weights.gate_and_candidate)),
        readout_(transposed(weights.readout)) {}

  void scene(const Arrays& arrays, std::ptrdiff_t scene) {
    state_gradient_ = {};
    for (std::ptrdiff_t frame = (scene + 1) * arrays.frames - 1; frame >= scene * arrays.frames; --frame) {
      const Joined input{arrays, frame};
      stage_.enter<Width>(weights_, input);
      through_cell(arrays, frame, arrays.states[frame + scene], arrays.states[frame + scene + 1]);
      through_convolution();
      add_products<In, channels>(weights_.entry, input, gradient_);
      if constexpr (In > channels) {
        in_each_band<Width>(entry_, gradient_, work_);
        std::memcpy(&arrays.input_gradient[frame], work_.data(), sizeof(Rows));
        std::memcpy(&arrays.side_gradient[frame], &work_[channels], sizeof(Side));
      }
    }
  }

  void write(float* gradient) const {
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      gradient[i] = 0;
      for (int lane = 0; lane < Width; ++lane) {
        gradient[i] += sums_[i][lane];
      }
    }
    std::memcpy(gradient, &band_bias_, sizeof band_bias_);
  }

private:
  using Vector = typename VectorOf<Width>::Type;
  using Sum = float[Width];

  Vector* sum_for(const float& weight) {
    return reinterpret_cast<Vector*>(sums_[&weight - reinterpret_cast<const float*>(&weights_)]);
  }

  static void add_product(Vector* sum, const float* a, const Vector* b) {
    Vector total = *sum;
#pragma GCC unroll 16
    for (int i = 0; i < band_count / Width; ++i) {
      total += reinterpret_cast<const Vector*>(a)[i] * b[i];
    }
    *sum = total;
  }

  template <int Inputs, int Outputs, class Input, class Gradient>
  void add_products(const Dense<Inputs, Outputs>& layer, const Input& input, const Gradient& gradient) {
    for (int out = 0; out < Outputs; ++out) {
      Vector row[band_count / Width];
#pragma GCC unroll 16
      for (int i = 0; i < band_count / Width; ++i) {
        row[i] = reinterpret_cast<const Vector*>(&gradient[out][0])[i];
        *sum_for(layer.bias[out]) += row[i];
      }
#pragma GCC unroll 18
      for (int in = 0; in < Inputs; ++in) {
        add_product(sum_for(layer.weight[in][out]), &input[in][0], row);
      }
    }
  }

  // Leaves the gradient of the output in gradient_, and that of the convolution's result in spread_gradient_.
  void through_cell(const Arrays& arrays, std::ptrdiff_t frame, const Rows& before, const Rows& after) {
    const Row* readout = &arrays.readout[frame * Out];
    for_each_unit(channels, [&](int c, int b) { work_[c][b] = stage_.entered[c][b] + after[c][b]; });
    add_products(weights_.readout, work_, readout);
    in_each_band<Width>(readout_, readout, gradient_);
    if constexpr (In == channels) {
      for_each_unit(channels, [&, output = &arrays.output[frame]](int c, int b) {
        gradient_[c][b] += (*output)[c][b];
      });
    }
    for_each_unit(channels, [&](int c, int b) {
      const float share = fast_sigmoid(stage_.gate_and_candidate[c][b]);
      const float total = state_gradient_[c][b] + gradient_[c][b];
      state_gradient_[c][b] = total * (1 - share);
      work_[c][b] = total * (1 - share) * (after[c][b] - before[c][b]);
      work_[channels + c][b] = total * share;
    });
    add_products(weights_.gate_and_candidate, stage_.spread, work_);
    in_each_band<Width>(cell_, work_, spread_gradient_);
  }

  // Leaves the gradient of the dense layer's result in gradient_.
  void through_convolution() {
    for (int i = 0; i < channels * cell_taps; ++i) {
      const int c = i / cell_taps;
      add_product(sum_for(weights_.across_bands[c][i % cell_taps]),
                  stage_.entered[c] + i % cell_taps - cell_taps / 2,
                  reinterpret_cast<const Vector*>(spread_gradient_[c]));
    }
    for_each_unit(channels, [&](int c, int b) {
      float sum = gradient_[c][b];
#pragma GCC unroll 5
      for (int tap = 0; tap < cell_taps; ++tap) {
        sum += weights_.across_bands[c][tap] * spread_gradient_[c][b - tap + cell_taps / 2];
      }
      gradient_[c][b] = stage_.entered[c][b] > 0 ? sum : 0;
      band_bias_[c][b] += gradient_[c][b];
    });
  }

  Stage stage_;
  Activations<channels> spread_gradient_;
  alignas(64) Rows gradient_{}, state_gradient_{}, band_bias_{};
  alignas(64) std::array<Row, 2UL * channels> work_{};
  alignas(64) std::array<Sum, sizeof(Weights) / sizeof(float)> sums_{};
  const Weights& weights_;
  Dense<channels, In> entry_;
  Dense<2 * channels, channels> cell_;
  Dense<Out, channels> readout_;
};

template <int In, int Out>
void run(const Arrays& arrays, bool backward) {
  const auto& weights = *reinterpret_cast<const StageWeights<In, Out>*>(arrays.weights);
  dispatch([&, backward](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    if (backward) {
      const auto gradient = std::make_unique<StageGradient<width, In, Out>>(weights);
      for (std::ptrdiff_t scene = 0; scene < arrays.scenes; ++scene) {
        gradient->scene(arrays, scene);
      }
      gradient->write(arrays.weights_gradient);
      return;
    }
    Stage stage;
    alignas(64) Rows unused;
    for (std::ptrdiff_t frame = 0; frame < arrays.scenes * arrays.frames; ++frame) {
      Rows* state = &arrays.states[frame + frame / arrays.frames];
      state[1] = state[0];
      Row* readout = &arrays.readout[frame * Out];
      stage.step<width>(weights, Joined{arrays, frame}, 0, state[1],
                        In > channels ? unused : arrays.output[frame], readout);
    }
  });
}

}  // namespace

extern "C" void stage_run(const void* arrays, bool backward) {
  const auto& given = *static_cast<const Arrays*>(arrays);
  if (given.side == nullptr) {
    run<feature_count, summary_channels>(given, backward);
  } else {
    run<channels + summary_channels, outputs>(given, backward);
  }
}

}  // namespace dualmic::learned
