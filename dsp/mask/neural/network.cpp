#include "mask/neural/network.h"

namespace dualmic::learned {

template <int Width>
void Network::run_frame_gru() {
  alignas(64) float fresh[3 * frame_units];
  alignas(64) float remembered[3 * frame_units];
  in_frame<Width>(weights_->frame_input, reinterpret_cast<const float*>(&summary_), fresh);
  in_frame<Width>(weights_->frame_recurrent, frame_state_, remembered);
  const float log_pace = log_pace_;
#pragma omp simd
  for (int i = 0; i < frame_units; ++i) {
    const float reset = fast_sigmoid(fresh[i] + remembered[i]);
    const float keep = fast_sigmoid(fresh[frame_units + i] + remembered[frame_units + i] - log_pace);
    const float candidate = fast_tanh(fresh[2 * frame_units + i] + reset * remembered[2 * frame_units + i]);
    frame_state_[i] = mix(frame_state_[i], candidate, 1 - keep);
  }
  in_frame<Width>(weights_->frame_output, frame_state_, reinterpret_cast<float*>(&between_[channels]));
}

const std::array<Row, outputs>& Network::step(const FeatureRows& features) {
  dispatch([this, &features](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    stage_.step<width>(weights_->first, features, log_pace_, first_state_, between_, summary_);
    run_frame_gru<width>();
    stage_.step<width>(weights_->second, between_, log_pace_, second_state_, between_, outputs_);
    for_each_unit(outputs, [&](int c, int b) { outputs_[c][b] = clamp(fast_sigmoid(outputs_[c][b]), 0, 1); });
  });
  return outputs_;
}

}  // namespace dualmic::learned
