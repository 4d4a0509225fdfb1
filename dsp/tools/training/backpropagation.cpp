#include "tools/training/backpropagation.h"

#include <memory>

namespace dualmic::training {
namespace {

using namespace neural;

using Readout = Matrix<band_count, readout_channels>;
constexpr int summary_size = summary_channels * band_count;
constexpr int reply_size = reply_channels * band_count;
constexpr int gate_units = 3 * frame_units;

// With zeros in any further columns.
template <int Columns, int In, int Out>
std::unique_ptr<Matrix<Out, Columns>> transposed(const Matrix<In, Out>& layer) {
  auto result = std::make_unique<Matrix<Out, Columns>>();
  for (int first = 0; first < In; first += 4) {
    for (int out = 0; out < Out; ++out) {
      for (int in = first; in < first + 4; ++in) {
        (*result)[out][in] = layer[in][out];
      }
    }
  }
  return result;
}

template <int Rows, int Columns>
View<const float> view(const Matrix<Rows, Columns>& matrix) {
  return {matrix.values, Columns};
}

// For a layer that has turned `count` rows of input into rows of output: adds the gradient of its weights.
template <int Width, int In, int Out>
void add_weight_gradient(View<const float> input, View<const float> of_output, int count,
                         Matrix<In, Out>& gradient) {
  multiply<Width, In, Out, Store::add, float>(input.transposed(), of_output, count, {gradient.values, Out});
}

template <int Columns>
void add_rows(const Matrix<band_count, Columns>& rows, Matrix<1, Columns>& sum) {
  Matrix<1, Columns> total = sum;
  for_each_element<band_count, Columns>([&](int b, int c) { total[0][c] += rows[b][c]; });
  sum = total;
}

// Goes back through one block, a frame at a time from the last.
template <int Width, int Side>
class BlockGradient {
public:
  using FloatBlock = BlockWeights<FloatingPoint, Side>;

  BlockGradient(const BlockWeights<FixedPoint, Side>& fixed_point, const FloatBlock& weights, float log_pace,
                FloatBlock& gradient)
      : block_(fixed_point, log_pace),
        weights_(weights),
        gradient_(gradient),
        entry_(transposed<BlockInput::columns>(weights.entry)),
        cell_(transposed<channels>(weights.cell)) {}

  void enter(const BlockInput& input) { block_.enter(input); }

  // After enter(): the block's output.
  const BlockState& output(const BlockInput& input, const BlockState& after) {
    for_each_element<band_count, channels>(
        [&](int b, int c) { work_[b][c] = input[b][c] + block_.entered(b)[c] + after[b][c]; });
    return work_;
  }

  // After enter(). `of_channels` comes in as the gradient of the block's output, and leaves as that of its
  // input.
  void step(const BlockInput& input, const BlockState& before, const BlockState& after,
            BlockInput& of_channels) {
    through_cell(before, after, of_channels);
    through_convolution(of_channels);
    add_weight_gradient<Width>(view(input), view(work_), band_count, gradient_.entry);
    for_each_element<band_count, side_channels>([&](int b, int c) { of_channels[b][channels + c] = 0; });
    multiply<Width, band_count, BlockInput::columns, Store::add, float>(
        view(work_), view(*entry_), channels, {of_channels.values, BlockInput::columns});
  }

private:
  static constexpr int reach = Block<Width, Side>::reach;
  static constexpr int tile = Block<Width, Side>::tile;

  void through_cell(const BlockState& before, const BlockState& after, const BlockInput& of_channels) {
    for (int first = 0; first < band_count; first += tile) {
      const auto convolved = block_.convolve(first);
      const auto cell = block_.run_cell(convolved);
      for_each_element<tile, gates>([&](int row, int g) {
        const int b = first + row;
        const float share = block_.gate(cell[row], g);
        float of_gate = 0;
#pragma GCC unroll 2
        for (int half = 0; half < channels; half += gates) {
          const int c = half + g;
          const float total = of_state_[b][c] + of_channels[b][c];
          work_[b][c] = convolved[row][c];
          of_state_[b][c] = total * (1 - share);
          of_cell_[b][c] = total * share;
          of_gate += total * (1 - share) * (after[b][c] - before[b][c]);
        }
        of_cell_[b][channels + g] = of_gate;
      });
    }
    add_weight_gradient<Width>(view(work_), view(of_cell_), band_count, gradient_.cell);
    add_rows(of_cell_, gradient_.cell_bias);
    multiply<Width, band_count, channels, Store::replace, float>(
        view(of_cell_), view(*cell_), channels + gates, {of_convolved_[reach], channels});
  }

  // Leaves the gradient of the dense layer's result in work_.
  void through_convolution(const BlockInput& of_channels) {
    auto of_taps = gradient_.convolution;
    for_each_element<band_count, channels>([&](int b, int c) {
      const float entered = block_.entered(b)[c];
      float sum = of_channels[b][c];
#pragma GCC unroll 5
      for (int tap = 0; tap < convolution_taps; ++tap) {
        const float slope = of_convolved_[b + 2 * reach - tap][c];
        of_taps[tap][c] += slope * entered;
        sum += weights_.convolution[tap][c] * slope;
      }
      work_[b][c] = entered > 0 ? sum : 0;
      gradient_.band_bias[b][c] += entered > 0 ? sum : 0;
    });
    gradient_.convolution = of_taps;
  }

  Block<Width, Side> block_;
  const FloatBlock& weights_;
  FloatBlock& gradient_;
  std::unique_ptr<Matrix<channels, BlockInput::columns>> entry_;
  std::unique_ptr<Matrix<channels + gates, channels>> cell_;
  BlockState work_{}, of_state_{};
  Matrix<band_count, channels + gates> of_cell_{};
  Matrix<band_count + 2 * reach, channels> of_convolved_{};
};

// Returns the gradient of each frame's summary. The layers that are not recurrent take all frames at once.
template <int Width>
Bins through_gru(const GruWeights<FloatingPoint>& weights, Tape tape, std::span<const BlockInput> of_channels,
                 GruWeights<FloatingPoint>& gradient) {
  constexpr int group = 16;
  const auto frames = static_cast<int>(of_channels.size());
  Bins summaries(frames * summary_size);
  Bins states((frames + 1) * frame_units);
  Bins of_replies(frames * reply_size);
  for (std::ptrdiff_t t = 0; t <= frames; ++t) {
    std::copy_n(tape[t].gru.values, frame_units, &states[t * frame_units]);
  }
  for (std::ptrdiff_t t = 0; t < frames; ++t) {
    std::copy_n(tape[t + 1].summary.values, summary_size, &summaries[t * summary_size]);
    for (std::ptrdiff_t b = 0; b < band_count; ++b) {
      std::copy_n(&of_channels[t][b][channels], reply_channels,
                  &of_replies[t * reply_size + b * reply_channels]);
    }
  }

  Bins of_states(frames * frame_units);
  const auto output = transposed<frame_units>(weights.output);
  for (std::ptrdiff_t t = 0; t < frames; t += group) {
    multiply<Width, group, frame_units, Store::replace, float>({&of_replies[t * reply_size], reply_size},
                                                               view(*output), reply_size,
                                                               {&of_states[t * frame_units], frame_units});
  }
  add_weight_gradient<Width>({&states[frame_units], frame_units}, {of_replies.data(), reply_size}, frames,
                             gradient.output);

  Bins of_fresh(frames * gate_units);
  Bins of_recalled(frames * gate_units);
  const auto recurrent = transposed<frame_units>(weights.recurrent);
  Matrix<1, frame_units> carried{};
  for (std::ptrdiff_t t = frames - 1; t >= 0; --t) {
    const HalfState& now = tape[t + 1];
    float* fresh = &of_fresh[t * gate_units];
    float* recalled = &of_recalled[t * gate_units];
    for_each_element<1, frame_units>([&](int /*row*/, int i) {
      const float total = carried[0][i] + of_states[t * frame_units + i];
      const float reset = now.reset[0][i];
      const float keep = now.keep[0][i];
      const float candidate = now.candidate[0][i];
      const float of_candidate = total * (1 - keep) * (1 - square(candidate));
      recalled[i] = fresh[i] = of_candidate * now.recalled[0][i] * reset * (1 - reset);
      recalled[frame_units + i] = fresh[frame_units + i] =
          total * (states[t * frame_units + i] - candidate) * keep * (1 - keep);
      fresh[2 * frame_units + i] = of_candidate;
      recalled[2 * frame_units + i] = of_candidate * reset;
      carried[0][i] = total * keep;
    });
    for_each_element<1, gate_units>([&](int /*row*/, int i) { gradient.bias[0][i] += fresh[i]; });
    multiply<Width, 1, frame_units, Store::add, float>({recalled, 0}, view(*recurrent), gate_units,
                                                       {carried.values, 0});
  }
  add_weight_gradient<Width>({states.data(), frame_units}, {of_recalled.data(), gate_units}, frames,
                             gradient.recurrent);
  add_weight_gradient<Width>({summaries.data(), summary_size}, {of_fresh.data(), gate_units}, frames,
                             gradient.input);

  const auto input = transposed<summary_size>(weights.input);
  for (std::ptrdiff_t t = 0; t < frames; t += group) {
    multiply<Width, group, summary_size, Store::replace, float>({&of_fresh[t * gate_units], gate_units},
                                                                view(*input), gate_units,
                                                                {&summaries[t * summary_size], summary_size});
  }
  return summaries;
}

}  // namespace

void backpropagate(const HalfParameters& parameters, Tape tape, std::span<const OutputRows> of_outputs,
                   std::span<BlockInput> of_channels, FloatHalf& gradient) {
  dispatch([&](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    const auto& [fixed_point, weights, log_pace] = parameters;
    const auto readout = transposed<channels>(weights.readout);
    Readout of_readout{};
    BlockGradient<width, reply_channels> second(fixed_point.second, weights.second, log_pace,
                                                gradient.second);
    for (std::size_t t = of_outputs.size(); t-- > 0;) {
      const HalfState& now = tape[t + 1];
      for_each_element<half_outputs, band_count>([&](int c, int b) {
        of_readout[b][c] = of_outputs[t][c][b] * now.outputs[c][b] * (1 - now.outputs[c][b]);
      });
      second.enter(now.second_input);
      add_weight_gradient<width>(view(second.output(now.second_input, now.second)), view(of_readout),
                                 band_count, gradient.readout);
      add_rows(of_readout, gradient.readout_bias);
      multiply<width, band_count, channels, Store::add, float>(view(of_readout), view(*readout), half_outputs,
                                                               {of_channels[t].values, BlockInput::columns});
      second.step(now.second_input, tape[t].second, now.second, of_channels[t]);
    }
    const Bins of_summaries = through_gru<width>(weights.gru, tape, of_channels, gradient.gru);
    BlockGradient<width, side_channels> first(fixed_point.first, weights.first, log_pace, gradient.first);
    for (auto t = std::ssize(of_outputs); t-- > 0;) {
      const HalfState& now = tape[t + 1];
      for_each_element<band_count, summary_channels>([&](int b, int c) {
        of_channels[t][b][channels - summary_channels + c] +=
            of_summaries[t * summary_size + b * summary_channels + c];
      });
      first.enter(now.first_input);
      first.step(now.first_input, tape[t].first, now.first, of_channels[t]);
    }
  });
}

}  // namespace dualmic::training
