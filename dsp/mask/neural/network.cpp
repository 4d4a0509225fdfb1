#include "mask/neural/network.h"

namespace dualmic::neural {
namespace {

constexpr double usual_hop_seconds = 0.016;

// From a row for each feature to a row for each band.
void place(const FeatureRows& features, BlockInput& input, int first_column) {
  dispatch([&features, target = input[0] + first_column](auto lanes) {
    transpose<decltype(lanes)::value, side_channels, band_count>({features.values, band_count},
                                                                 {target, BlockInput::columns});
  });
}

template <int Width>
void run_gru(const GruWeights<FixedPoint>& weights, float log_pace, HalfMemory& state, GruSteps& steps,
             BlockInput& bands) {
  for (int b = 0; b < band_count; ++b) {
    std::copy_n(&bands[b][channels - summary_channels], summary_channels, steps.summary[b]);
  }
  const auto fresh = weights.input.apply<Width>(steps.summary.values);
  const auto recalled = weights.recurrent.apply<Width>(state.gru.values);
  for_each_element<1, frame_units>([&, log_pace](int /*row*/, int i) {
    const auto input = [&](int gate) {
      return weights.input.value_of(fresh[0][gate * frame_units + i]) +
             weights.bias[0][gate * frame_units + i];
    };
    const auto memory = [&](int gate) {
      return weights.recurrent.value_of(recalled[0][gate * frame_units + i]);
    };
    const float reset = fast_sigmoid(input(0) + memory(0));
    const float keep = fast_sigmoid(input(1) + memory(1) - log_pace);
    const float candidate = fast_tanh(input(2) + reset * memory(2));
    state.gru[0][i] = mix(candidate, state.gru[0][i], keep);
    steps.reset[0][i] = reset;
    steps.keep[0][i] = keep;
    steps.candidate[0][i] = candidate;
    steps.recalled[0][i] = memory(2);
  });
  const auto reply = weights.output.apply<Width>(state.gru.values);
  for_each_element<band_count, reply_channels>([&](int b, int c) {
    bands[b][channels + c] = weights.output.value_of(reply[0][b * reply_channels + c]);
  });
}

template <int Width>
void read_out(const HalfWeights<FixedPoint>& weights, const BlockInput& input,
              BandRows<half_outputs>& outputs) {
  // With a row for each channel, the product runs along the bands.
  Matrix<channels, band_count> by_channel;
  transpose<Width, band_count, channels>({input.values, BlockInput::columns},
                                         {by_channel.values, band_count});
  multiply<Width, half_outputs, band_count, Store::replace, float>(
      {weights.readout.values, 1, readout_channels}, {by_channel.values, band_count}, channels,
      {outputs.values, band_count});
  for_each_element<half_outputs, band_count>([&](int c, int b) {
    outputs[c][b] = clamp(fast_sigmoid(outputs[c][b] + weights.readout_bias[0][c]), 0, 1);
  });
}

void run_half(const HalfWeights<FixedPoint>& weights, float log_pace, HalfMemory& state, BlockInput& bands,
              HalfState* record) {
  dispatch([&, log_pace, record](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    if (record != nullptr) {
      record->first_input = bands;
    }
    Block<width, side_channels>(weights.first, log_pace).step(bands, state.first);
    GruSteps steps;
    run_gru<width>(weights.gru, log_pace, state, record != nullptr ? *record : steps, bands);
    if (record != nullptr) {
      record->second_input = bands;
    }
    Block<width, reply_channels>(weights.second, log_pace).step(bands, state.second);
    read_out<width>(weights, bands, state.outputs);
    if (record != nullptr) {
      static_cast<HalfMemory&>(*record) = state;
    }
  });
}

}  // namespace

Network::Network(const Framing& framing)
    : log_pace_(static_cast<float>(std::log(std::min(framing.hop_seconds() / usual_hop_seconds, 1.0)))) {}

const BandRows<half_outputs>& Network::presence(const FeatureRows& signal, const FeatureRows& aim,
                                                const FrameFeatures& frame) {
  place(signal, channels_, 0);
  for (int b = 0; b < band_count; ++b) {
    std::ranges::copy(frame, channels_[b] + side_channels);
  }
  place(aim, channels_, channels);
  run_half(weights_->presence, log_pace_, presence_, channels_, records_[0]);
  return presence_.outputs;
}

const BandRows<half_outputs>& Network::gain(const FeatureRows& beam) {
  place(beam, channels_, channels);
  run_half(weights_->gain, log_pace_, gain_, channels_, records_[1]);
  return gain_.outputs;
}

}  // namespace dualmic::neural
