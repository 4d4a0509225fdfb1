#include "mask/neural/gain_features.h"

#include <utility>

namespace dualmic::neural {
namespace {

enum Feature {
  output_over_input,
  output_over_noise,
  output_over_mean,
  output_over_talker,
  output_coherence,
  input_over_noise,
  beam_gain_on_noise,
  innovation_over_noise,
  innovation_over_input,
  slow_blocked_over_leak,
  talker_leak,
  talker_mask,
  voice_mask,
  voice_over_talker,
  aim_trust,
  aim_waited,
};

}  // namespace

GainFeatures::GainFeatures(const Framing& framing)
    : bins_(framing.speech_bins()),
      maps_(shared_table<BandMaps>(framing)),
      mean_rate_(framing, 1),
      talker_rate_(smoothing(framing.hop_seconds(), 2.7)),
      attack_rate_(smoothing(framing.hop_seconds(), 0.1)),
      release_rate_(smoothing(framing.hop_seconds(), 6)),
      last_rtf_(bins_),
      in_bins_(bins_) {}

void GainFeatures::measure(const BeamEvidence& evidence) {
  const Beam& beam = evidence.beam;
  for_each_bin(bins_, [&, pair = evidence.pair ? 1.0F : 0.0F](int k) {
    const Complex y1 = evidence.y1[k];
    const Complex y2 = evidence.y2[k];
    const Complex z = mix(y1, beam.output[k], pair);
    const Complex rtf = beam.rtf[k];
    const Complex canceller = pair * beam.canceller[k];
    const Covariance noise = evidence.noise[k];
    const float blocked = blocked_power(noise, rtf);
    const float cancelled =
        2 * (conj(canceller) * (noise.cross - noise.first * conj(rtf))).re - norm(canceller) * blocked;
    in_bins_[output][k] = norm(z);
    in_bins_[agreement][k] = (z * conj(y1)).re;
    in_bins_[noise_in][k] = noise.first;
    in_bins_[noise_out][k] = max(noise.first - cancelled, 0);
    in_bins_[noise_blocked][k] = blocked;
    in_bins_[innovation][k] = norm(y2 - last_rtf_[k] * y1);
    in_bins_[slow_blocked][k] = norm(y2 - evidence.prior.mean[k] * y1);
    in_bins_[leaked][k] = evidence.prior.leak[k] * norm(y1);
    last_rtf_.set(k, rtf);
  });
  maps_->to_bands.apply<measure_count>(std::as_const(in_bins_).view(), {in_bands_.values, band_count});
}

const FeatureRows& GainFeatures::compute(const BeamEvidence& evidence, const BandLevels& levels,
                                         const Selection& selection) {
  measure(evidence);
  const auto level_of = [&](const BandRows<1>& mask) {
    return sum_over_bins(band_count, [&](int b) { return mask[0][b] * std::sqrt(levels.power[0][b]); }) /
           band_count;
  };
  const float kept = level_of(selection.talker);
  talker_level_ = mix(talker_level_, kept, kept > talker_level_ ? attack_rate_ : release_rate_);
  const float floor = levels.floor;
  const float voice_level =
      as_feature(fast_log2((square(level_of(selection.voice)) + floor) / (square(talker_level_) + floor)));

  for_each_bin(band_count, [&, floor, voice_level, pair = evidence.pair ? 1.0F : 0.0F,
                            rate = mean_rate_.next(), talker_rate = talker_rate_, trust = selection.trust,
                            waited = selection.waited](int b) {
    const auto log_power = [&](Measure measure) { return fast_log2(in_bands_[measure][b] + floor); };
    const float input = levels.power[0][b];
    const float talker = selection.talker[0][b];
    const float log_input = fast_log2(input);
    const float log_output = log_power(output);
    const float log_noise_in = log_power(noise_in);
    const float log_noise_out = log_power(noise_out);
    const float log_innovation = log_power(innovation);
    const float log_leaked = log_power(leaked);
    const float mean = mean_output_[0][b] = mix(mean_output_[0][b], log_output, rate);
    const float usual = talker_power_[0][b] = mix(talker_power_[0][b], square(talker) * input, talker_rate);

    features_[output_over_input][b] = as_feature(3 * (log_output - log_input));
    features_[output_over_noise][b] = as_feature(log_output - log_noise_out);
    features_[output_over_mean][b] = as_feature(log_output - mean);
    features_[output_over_talker][b] = as_feature(log_output - fast_log2(usual + floor));
    features_[output_coherence][b] =
        in_bands_[agreement][b] / (std::sqrt(input) * std::sqrt(in_bands_[output][b] + floor));
    features_[input_over_noise][b] = as_feature(log_input - log_noise_in);
    features_[beam_gain_on_noise][b] = as_feature(2 * (log_noise_out - log_noise_in));
    features_[innovation_over_noise][b] = pair * as_feature(log_innovation - log_power(noise_blocked));
    features_[innovation_over_input][b] = pair * as_feature(log_innovation - log_input);
    features_[slow_blocked_over_leak][b] = pair * as_feature(log_power(slow_blocked) - log_leaked);
    features_[talker_leak][b] = pair * as_feature(log_leaked - log_input);
    features_[talker_mask][b] = 2 * talker;
    features_[voice_mask][b] = 2 * selection.voice[0][b];
    features_[voice_over_talker][b] = voice_level;
    features_[aim_trust][b] = 1 - trust;
    features_[aim_waited][b] = waited;
  });
  return features_;
}

}  // namespace dualmic::neural
