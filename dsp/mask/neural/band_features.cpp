#include "mask/neural/band_features.h"

namespace dualmic::learned {
namespace {

constexpr float dynamic_range = 1e-7F;  // powers further below the running level all look alike
constexpr float per_octave = 0.2F;      // 15 dB to a unit
constexpr float largest_feature = 4;
constexpr float settled_frames = 1e6F;

constexpr float scaled(float log2_ratio) {
  return clamp(per_octave * log2_ratio, -largest_feature, largest_feature);
}

struct alignas(64) PowerRows {
  Row output, blocked, reference, expected, leak, cross_re, cross_im, spatial;
};

// A loop that picks single fields out of the bands would leave some of them, or all, to scalar code.
void transpose(const Powers& powers, PowerRows& rows) {
  for_each_bin(band_count, [&](int b) {
    rows.output[b] = powers[b].output;
    rows.blocked[b] = powers[b].blocked;
    rows.reference[b] = powers[b].reference;
    rows.expected[b] = powers[b].expected;
    rows.leak[b] = powers[b].leak;
    rows.cross_re[b] = powers[b].cross_re;
    rows.cross_im[b] = powers[b].cross_im;
    rows.spatial[b] = powers[b].spatial;
  });
}

}  // namespace

Features::Features(const Framing& framing)
    : level_rate_(smoothing(framing.hop_seconds(), 1.5)),
      mean_rate_(smoothing(framing.hop_seconds(), 1)),
      noise_rate_(smoothing(framing.hop_seconds(), 0.4)),
      talker_rate_(smoothing(framing.hop_seconds(), 2)),
      attack_rate_(smoothing(framing.hop_seconds(), 0.1)),
      release_rate_(smoothing(framing.hop_seconds(), 4)) {}

// A plain mean until an average has had the time to fill.
float Features::rate_for(float steady_rate) const { return max(steady_rate, 1 / frames_); }

const FeatureRows& Features::compute(const Powers& powers, Guidance guidance, bool spatial) {
  frames_ = min(frames_ + 1, settled_frames);
  PowerRows in;
  transpose(powers, in);
  const float magnitudes = sum_over_bins(band_count, [&](int b) {
    magnitude_[b] = std::sqrt(in.reference[b]);
    return magnitude_[b];
  });
  level_ = mix(level_, magnitudes / band_count, rate_for(level_rate_));
  const float floor = dynamic_range * square(level_) + tiny_power;
  const float log_level = fast_log2(square(level_) + tiny_power);
  const float talker_level = scaled(fast_log2(square(talker_level_) + floor) - log_level);
  const float pair = guidance == Guidance::none ? 0 : 1;
  const float told = guidance == Guidance::given ? 1 : pair - 1;
  const float has_spatial = spatial ? 1 : 0;
  const float mean_rate = rate_for(mean_rate_);

  for_each_bin(band_count, [=, this, &in](int b) {
    const float output = in.output[b] + floor;
    const float blocked = in.blocked[b] + floor;
    const float reference = in.reference[b] + floor;
    const float expected = in.expected[b] + floor;
    const float leak = in.leak[b] + floor;
    const float secondary = max(blocked + expected + 2 * in.cross_re[b], floor);
    const float coherence = 1 / std::sqrt(blocked * expected);
    const float log_output = fast_log2(output);
    const float log_blocked = fast_log2(blocked);
    const float log_reference = fast_log2(reference);
    const float log_leak = fast_log2(leak);
    const float log_expected = fast_log2(expected + leak);
    const float log_talker_ratio = fast_log2((talker_blocked_[b] + floor) / (talker_output_[b] + floor));
    mean_log_output_[b] = mix(mean_log_output_[b], log_output, mean_rate);
    mean_log_blocked_[b] = mix(mean_log_blocked_[b], log_blocked, mean_rate);
    output_[b] = output;
    blocked_[b] = blocked;

    rows_[0][b] = scaled(log_output - log_level);
    rows_[1][b] = scaled(3 * (log_reference - log_output));
    rows_[2][b] = scaled(log_output - mean_log_output_[b]);
    rows_[3][b] = scaled(log_output - fast_log2(noise_output_[b] + floor));
    rows_[4][b] = pair * scaled(log_blocked - mean_log_blocked_[b]);
    rows_[5][b] = pair * scaled(log_blocked - fast_log2(noise_blocked_[b] + floor));
    rows_[6][b] = pair * scaled(log_blocked - log_leak);
    rows_[7][b] = pair * scaled(log_blocked - log_output - log_talker_ratio);
    rows_[8][b] = pair * scaled(log_leak - log_reference);
    rows_[9][b] = pair * scaled(log_expected - log_reference);
    rows_[10][b] = pair * scaled(2 * (fast_log2(secondary) - log_expected));
    rows_[11][b] = coherence * in.cross_re[b];
    rows_[12][b] = coherence * in.cross_im[b];
    rows_[13][b] = has_spatial * (0.5F + in.spatial[b] / reference);
    rows_[14][b] = talker_level;
    rows_[15][b] = told;
  });
  return rows_;
}

void Features::learn(const Row& talker) {
  const float noise_rate = rate_for(noise_rate_);
  const float kept = sum_over_bins(band_count, [&, noise_rate, talker_rate = talker_rate_](int b) {
    const float as_noise = noise_rate * square(1 - talker[b]);
    const float as_talker = square(square(talker[b]));
    noise_output_[b] = mix(noise_output_[b], output_[b], as_noise);
    noise_blocked_[b] = mix(noise_blocked_[b], blocked_[b], as_noise);
    talker_output_[b] = mix(talker_output_[b], as_talker * output_[b], talker_rate);
    talker_blocked_[b] = mix(talker_blocked_[b], as_talker * blocked_[b], talker_rate);
    return talker[b] * magnitude_[b];
  });
  const float level = kept / band_count;
  talker_level_ = mix(talker_level_, level, level > talker_level_ ? attack_rate_ : release_rate_);
}

}  // namespace dualmic::learned
