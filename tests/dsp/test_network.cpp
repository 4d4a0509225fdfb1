// The network's fixed-point arithmetic and its gradient, against a literal transcription in double precision.
#include <glib.h>

#include <Eigen/Dense>
#include <map>
#include <memory>
#include <sstream>

#include "core/text_file.h"
#include "support/errors.h"
#include "tools/simulation/random.h"
#include "tools/training/backpropagation.h"

namespace {

using namespace dualmic;
using namespace dualmic::neural;
using Eigen::MatrixXd;
using offline::Random;

using Arrays = std::map<std::string, MatrixXd>;

std::string weights_file() {
  return read_text_file(g_test_get_filename(G_TEST_DIST, "../../dsp/mask/neural/weights.bin", nullptr), 10);
}

Arrays arrays_in(const std::string& file) {
  std::istringstream stream(file.substr(file.find('\n') + 1));
  Arrays arrays;
  std::string name;
  for (int rows = 0, columns = 0, bits = 0;
       stream >> name >> rows >> columns >> bits && stream.get() == '\n';) {
    MatrixXd& array = arrays[name] = MatrixXd(rows, columns);
    for (int i = 0; i < rows * columns; ++i) {
      const int low = stream.get();
      array(i / columns, i % columns) = bits == 8
                                            ? static_cast<std::int8_t>(low) / 128.0
                                            : static_cast<std::int16_t>(low + 256 * stream.get()) / 4096.0;
    }
  }
  return arrays;
}

MatrixXd sigmoid(const MatrixXd& x) { return (1 + (-x.array()).exp()).inverse(); }

// Each matrix has a row for each band.
class LiteralHalf {
public:
  LiteralHalf(const Arrays& arrays, std::string name) : arrays_(arrays), name_(std::move(name)) {}

  // Leaves its channels in `stream`.
  MatrixXd step(MatrixXd& stream, const MatrixXd& side) {
    block("first.", stream, side, first_);
    const MatrixXd summary = stream.rightCols(2).transpose().reshaped(1, 128);
    const MatrixXd fresh = summary * array("gru.input") + array("gru.bias");
    const MatrixXd recalled = gru_ * array("gru.recurrent");
    const MatrixXd gates = sigmoid(fresh + recalled);
    const MatrixXd candidate =
        (fresh.rightCols(96) + gates.leftCols(96).cwiseProduct(recalled.rightCols(96))).array().tanh();
    gru_ = candidate + gates.middleCols(96, 96).cwiseProduct(gru_ - candidate);
    const MatrixXd reply = gru_ * array("gru.output");
    block("second.", stream, reply.reshaped(4, 64).transpose(), second_);
    return sigmoid(stream * array("readout") + array("readout_bias").replicate(64, 1)).leftCols(2);
  }

private:
  const MatrixXd& array(const std::string& name) const { return arrays_.at(name_ + name); }

  void block(const std::string& name, MatrixXd& stream, const MatrixXd& side, MatrixXd& state) const {
    MatrixXd input(64, 32 + side.cols());
    input << stream, side;
    const MatrixXd entered = (input * array(name + "entry") + array(name + "band_bias")).cwiseMax(0);
    MatrixXd convolved = MatrixXd::Zero(64, 32);
    for (int band = 0; band < 64; ++band) {
      for (int other = std::max(band - 2, 0); other <= std::min(band + 2, 63); ++other) {
        convolved.row(band) +=
            array(name + "convolution").row(other - band + 2).cwiseProduct(entered.row(other));
      }
    }
    const MatrixXd cell = convolved * array(name + "cell") + array(name + "cell_bias").replicate(64, 1);
    state += sigmoid(cell.rightCols(16)).replicate(1, 2).cwiseProduct(cell.leftCols(32) - state);
    stream += entered + state;
  }

  const Arrays& arrays_;
  std::string name_;
  MatrixXd first_ = MatrixXd::Zero(64, 32), second_ = first_, gru_ = MatrixXd::Zero(1, 96);
};

template <int Rows>
MatrixXd by_band(const BandRows<Rows>& rows) {
  return Eigen::Map<const Eigen::MatrixXf>(rows.values, band_count, Rows).cast<double>();
}

template <int Rows>
BandRows<Rows> random_rows(Random& random) {
  BandRows<Rows> rows;
  std::ranges::generate(rows.values, [&] { return 0.5F * random.normal(); });
  return rows;
}

struct Input {
  FeatureRows signal, aim, beam;
  FrameFeatures frame;
};

std::vector<Input> random_inputs(std::size_t frames, Random& random) {
  std::vector<Input> inputs(frames);
  std::ranges::generate(inputs, [&] {
    Input input{random_rows<16>(random), random_rows<16>(random), random_rows<16>(random)};
    std::generate_n(input.frame.begin(), 6, [&] { return 0.5F * random.normal(); });
    return input;
  });
  return inputs;
}

// For each frame, the two masks and then the gain and the beam share.
std::vector<std::array<MatrixXd, 2>> literal_outputs(const Arrays& arrays, const std::vector<Input>& inputs) {
  LiteralHalf presence(arrays, "presence.");
  LiteralHalf gain(arrays, "gain.");
  std::vector<std::array<MatrixXd, 2>> outputs;
  for (const Input& input : inputs) {
    MatrixXd stream = MatrixXd::Zero(64, 32);
    stream.leftCols(16) = by_band(input.signal);
    stream.rightCols(16) = Eigen::RowVectorXf::Map(input.frame.data(), 16).cast<double>().replicate(64, 1);
    const MatrixXd masks = presence.step(stream, by_band(input.aim));
    outputs.push_back({masks, gain.step(stream, by_band(input.beam))});
  }
  return outputs;
}

void inference_matches_the_equations() {
  Random random(1);
  const std::vector<Input> inputs = random_inputs(30, random);
  const auto expected = literal_outputs(arrays_in(weights_file()), inputs);
  Network network(Framing::nearest(16000, 0.032, 0.5));
  for (std::size_t t = 0; t < inputs.size(); ++t) {
    const MatrixXd masks = by_band(network.presence(inputs[t].signal, inputs[t].aim, inputs[t].frame));
    g_assert_cmpfloat((masks - expected[t][0]).cwiseAbs().maxCoeff(), <, 0.01);
    g_assert_cmpfloat((by_band(network.gain(inputs[t].beam)) - expected[t][1]).cwiseAbs().maxCoeff(), <,
                      0.01);
  }
}

void the_gradient_matches_finite_differences() {
  constexpr std::size_t frames = 16;
  Random random(2);
  const std::vector<Input> inputs = random_inputs(frames, random);
  Arrays arrays = arrays_in(weights_file());
  const auto exact = std::make_unique<training::FloatWeights>();
  const auto as_matrix = [](auto& array) {
    return Eigen::Map<Eigen::MatrixXf>(array.values, array.columns, array.rows).transpose();
  };
  for_each_array(
      [&](const std::string& name, auto& array) { as_matrix(array) = arrays.at(name).cast<float>(); },
      *exact);

  // The loss is a random weighting of all outputs.
  std::array<std::vector<training::OutputRows>, 2> slopes;
  std::array<std::vector<HalfState>, 2> tapes{std::vector<HalfState>(1), std::vector<HalfState>(1)};
  Network network(Framing::nearest(16000, 0.032, 0.5));
  for (const Input& input : inputs) {
    network.record_into(&tapes[0].emplace_back(), &tapes[1].emplace_back());
    network.presence(input.signal, input.aim, input.frame);
    network.gain(input.beam);
    for (const int half : {0, 1}) {
      slopes[half].push_back(random_rows<2>(random));
    }
  }
  const auto gradient = std::make_unique<training::FloatWeights>();
  std::vector<BlockInput> of_channels(frames);
  training::backpropagate({built_in_weights().gain, exact->gain, 0}, tapes[1], slopes[1], of_channels,
                          gradient->gain);
  training::backpropagate({built_in_weights().presence, exact->presence, 0}, tapes[0], slopes[0], of_channels,
                          gradient->presence);

  const auto loss = [&] {
    double sum = 0;
    for (std::size_t t = 0; const auto& [masks, gains] : literal_outputs(arrays, inputs)) {
      sum +=
          masks.cwiseProduct(by_band(slopes[0][t])).sum() + gains.cwiseProduct(by_band(slopes[1][t])).sum();
      ++t;
    }
    return sum;
  };
  const double before = loss();
  for_each_array(
      [&](const std::string& name, auto& array) {
        // Along the gradient, the loss rises by the gradient's length. Rounding tips a few units past their
        // thresholds.
        constexpr double step = 1e-6;
        const MatrixXd direction = as_matrix(array).template cast<double>();
        arrays.at(name) += step * direction.normalized();
        g_test_message("%s", name.c_str());
        g_assert_cmpfloat_with_epsilon((loss() - before) / step / direction.norm(), 1, 0.1);
        arrays.at(name) -= step * direction.normalized();
      },
      *gradient);
}

void damaged_weights_are_refused() {
  const std::string file = weights_file();
  const auto weights = std::make_unique<Weights>();
  const auto refused = [&](const std::string& text, const char* cause) {
    test::expect_error([&] { read_weights(text, *weights); }, cause);
  };
  refused("", "dualmic weights 1");
  refused(std::string(file.size(), '\0'), "dualmic weights 1");
  refused(file.substr(0, file.size() - 1), "gain.readout_bias");
  refused(file + "x", "more than");
  refused(std::string(file).replace(file.find("48 32"), 5, "32 48"), "presence.first.entry 48 32");
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/network/inference", inference_matches_the_equations);
  g_test_add_func("/network/gradient", the_gradient_matches_finite_differences);
  g_test_add_func("/network/damaged-weights", damaged_weights_are_refused);
  return g_test_run();
}
