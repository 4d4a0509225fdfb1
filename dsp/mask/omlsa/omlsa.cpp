#include "mask/omlsa/omlsa.h"

namespace dualmic {
namespace {

constexpr int offset = max_lanes;
constexpr double fast_seconds = 0.055;
constexpr double slow_seconds = 5;
constexpr double decision_seconds = 0.18;  // of the decision-directed prior SNR
constexpr float leak_margin = 1.6F;
constexpr float floor_bias = 1.4F;
// The floor may hold speech until the first pause, so it counts for less at first.
constexpr float first_floor_bias = 0.2F;
constexpr double settling_seconds = 2;
constexpr float spatial_bias = 2.6F;
constexpr float most_transfer = 10;  // from noise power in the blocked channel to that at the output
constexpr float least_snr = 0.1F;
constexpr float even_odds_snr = 0.13F;
constexpr float absent_gain = 0.18F;
constexpr float least_spatial = 0.1F;  // the spatial probability alone never rules speech out

// exp(E1(v) / 2), within 1 %.
inline float log_spectral_factor(float v) {
  return std::sqrt(1 + 0.5615F / (v * (1 + v * (0.78F + 0.5F * v)) + 1e-6F));
}

}  // namespace

Omlsa::Omlsa(const Framing& framing)
    : bins_(framing.speech_bins()),
      fast_rate_(smoothing(framing.hop_seconds(), fast_seconds)),
      slow_rate_(smoothing(framing.hop_seconds(), slow_seconds)),
      decision_rate_(smoothing(framing.hop_seconds(), decision_seconds)),
      settling_rate_(smoothing(framing.hop_seconds(), settling_seconds)),
      floor_weight_(first_floor_bias),
      floor_(framing),
      reference_power_(bins_),
      blocked_power_(bins_),
      output_in_noise_(bins_),
      blocked_in_noise_(bins_),
      noise_(bins_),
      speech_(bins_),
      posterior_snr_(bins_),
      wiener_(bins_),
      prior_snr_(bins_ + 2 * offset),
      presence_(framing.bins()),
      certain_(bins_, 1) {}

void Omlsa::estimate_noise(const Spectrum& y1, const Beam& beam, bool keep_all) {
  floor_.track(beam.output, bins_);
  floor_weight_ = mix(floor_weight_, floor_bias, settling_rate_);
  for_each_bin(bins_, [&, bias = floor_weight_, fast = fast_rate_, slow = slow_rate_,
                       spatial_weight = keep_all ? 0 : spatial_bias](int k) {
    const float blocked_now = norm(beam.blocked[k]);
    const float reference = mix(reference_power_[k], norm(y1[k]), fast);
    const float blocked = mix(blocked_power_[k], blocked_now, fast);
    const float rate = slow * square(1 - presence_[k]);
    const float output_in_noise = mix(output_in_noise_[k], norm(beam.output[k]), rate);
    const float blocked_in_noise = mix(blocked_in_noise_[k], blocked_now, rate);
    const float transfer = min(output_in_noise / (blocked_in_noise + tiny_power), most_transfer);
    const float predicted = transfer * (blocked - leak_margin * beam.leak[k] * reference);
    noise_[k] = max(bias * floor_.power()[k], spatial_weight * predicted) + tiny_power;
    reference_power_[k] = reference;
    blocked_power_[k] = blocked;
    output_in_noise_[k] = output_in_noise;
    blocked_in_noise_[k] = blocked_in_noise;
  });
}

void Omlsa::estimate(const Spectrum& y1, const Beam& beam, const Bins* spatial_probability, bool keep_all,
                     Bins& gains) {
  constexpr float most_snr = 1e6F;
  estimate_noise(y1, beam, keep_all);
  const Spectrum& output = beam.output;
  const Bins& spatial = spatial_probability != nullptr ? *spatial_probability : certain_;
  for_each_bin(bins_, [&, rate = decision_rate_](int k) {
    const float inverse = 1 / noise_[k];
    const float last_snr = speech_[k] * inverse;
    const float posterior = min(norm(output[k]) * inverse, most_snr);
    prior_snr_[k + offset] = clamp(mix(last_snr, max(posterior - 1, 0), rate), least_snr, most_snr);
    posterior_snr_[k] = posterior;
  });
  // Short loops overlap their divisions far better than one long one.
  for_each_bin(bins_, [&](int k) {
    const float snr = prior_snr_[k + offset];
    const float wiener = wiener_[k] = snr / (1 + snr);
    const float if_present = gains[k] = min(wiener * log_spectral_factor(wiener * posterior_snr_[k]), 1);
    speech_[k] = square(if_present) * norm(output[k]);
  });
  for_each_bin(bins_, [&](int k) {
    const float snr = prior_snr_[k + offset];
    const float nearby = 0.25F * (prior_snr_[k + offset - 1] + prior_snr_[k + offset + 1]) + 0.2F * snr +
                         0.15F * (prior_snr_[k + offset - 2] + prior_snr_[k + offset + 2]);
    const float odds = square(nearby * (1 / even_odds_snr)) * (spatial[k] + least_spatial);
    presence_[k] = odds / (odds + (1 + snr) * fast_exp(-wiener_[k] * posterior_snr_[k]));
  });
  for_each_bin(bins_, [&](int k) {
    gains[k] = absent_gain * fast_exp2(presence_[k] * fast_log2(gains[k] * (1 / absent_gain)));
    presence_[k] *= wiener_[k];
  });
}

}  // namespace dualmic
