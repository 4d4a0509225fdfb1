#include "postfilter/learned/network.h"

namespace dualmic::learned {

// A gated average of a candidate, both of which depend on nearby bands but not on the state itself.
template <int Width>
void Network::run_cell(const CellWeights& weights, Activations<channels>& state) {
  for_each_unit(channels, [&](int c, int b) {
    float sum = 0;
#pragma GCC unroll 5
    for (int tap = 0; tap < cell_taps; ++tap) {
      sum += weights.across_bands[c][tap] * main_[c][b + tap - cell_taps / 2];
    }
    spread_[c][b] = sum;
  });
  in_each_band<Width>(weights.gate_and_candidate, spread_, scratch_);
  for_each_unit(channels, [&, pace = pace_](int c, int b) {
    const float next = mix(state[c][b], scratch_[channels + c][b], pace * fast_sigmoid(scratch_[c][b]));
    state[c][b] = next;
    main_[c][b] += next;
  });
}

template <int Width>
void Network::run_frame_gru() {
  alignas(64) float summary[summary_channels][band_count];
  alignas(64) float fresh[3 * frame_units];
  alignas(64) float remembered[3 * frame_units];
  in_each_band<Width>(weights_->summary, main_, summary);
  in_frame<Width>(weights_->frame_input, reinterpret_cast<const float*>(summary), fresh);
  in_frame<Width>(weights_->frame_recurrent, frame_state_, remembered);
  const float pace = pace_;
#pragma omp simd
  for (int i = 0; i < frame_units; ++i) {
    const float reset = fast_sigmoid(fresh[i] + remembered[i]);
    const float keep = fast_sigmoid(fresh[frame_units + i] + remembered[frame_units + i]);
    const float candidate = fast_tanh(fresh[2 * frame_units + i] + reset * remembered[2 * frame_units + i]);
    frame_state_[i] = mix(frame_state_[i], candidate, pace * (1 - keep));
  }
  in_frame<Width>(weights_->frame_output, frame_state_, reinterpret_cast<float*>(summary));
  for_each_unit(summary_channels, [&](int c, int b) { main_[channels + c][b] = summary[c][b]; });
}

const std::array<Row, outputs>& Network::step(const FeatureRows& features) {
  dispatch([this, &features](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    const Weights& weights = *weights_;
    in_each_band<width>(weights.encoder, features, scratch_);
    for_each_unit(channels,
                  [&](int c, int b) { main_[c][b] = max(scratch_[c][b] + weights.band_embedding[c][b], 0); });
    run_cell<width>(weights.first_cell, first_state_);
    run_frame_gru<width>();
    in_each_band<width>(weights.merge, main_, scratch_);
    for_each_unit(channels, [&](int c, int b) { main_[c][b] = max(scratch_[c][b], 0); });
    run_cell<width>(weights.second_cell, second_state_);
    in_each_band<width>(weights.head, main_, scratch_);
    for_each_unit(head_channels, [&](int c, int b) { scratch_[c][b] = max(scratch_[c][b], 0); });
    in_each_band<width>(weights.output, scratch_, outputs_);
    for_each_unit(outputs, [&](int c, int b) { outputs_[c][b] = clamp(fast_sigmoid(outputs_[c][b]), 0, 1); });
  });
  return outputs_;
}

}  // namespace dualmic::learned
