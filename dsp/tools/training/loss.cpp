#include "tools/training/loss.h"

#include <utility>

namespace dualmic::training {
namespace {

using neural::band_count;

constexpr float compression = 0.15F;  // of powers
constexpr float faint = 1e-8F;
constexpr float gain_floor = 0.006F;  // somewhat below the default max-attenuation
constexpr float magnitude_weight = 100;
constexpr float shortfall_weight = 25;  // on top, where the output is too faint
constexpr float phase_weight = 40;
constexpr float energy_weight = 0.6F;
constexpr float negligible_error = 0.002F;
constexpr float mask_weight = 7;
constexpr float mask_shortfall_ratio = 1.6F;
constexpr float clear_choice_ratio = 3.5F;  // on top, for leaving a plain voice out of the chosen ones
// The other terms would rather give up on a hard syllable than risk its noise; this one forbids that.
constexpr std::size_t syllable_frames = 16;
constexpr float lost_weight = 2;
constexpr float enough_kept = 0.9F;
// Compressed magnitudes turn a small doubt about whose voice it is into a loss of several dB. So a voice that
// makes up much of the input weighs this much more.
constexpr float clear_voice_weight = 22;
constexpr float least_clarity = 0.25F;
constexpr float full_clarity = 0.7F;
// Below this share a word is as good as gone, which is worse than letting another voice through.
constexpr float barely_kept = 0.55F;
constexpr float muted_weight = 25;
constexpr float negligible_voice = 0.006F;

inline float compressed(float power) { return fast_exp2(compression * fast_log2(power)); }
constexpr float floored(float gain) { return mix(gain_floor, 1, gain); }

}  // namespace

Loss::Loss(const Framing& framing)
    : bins_(framing.speech_bins()),
      maps_(shared_table<neural::BandMaps>(framing)),
      from_bins_(maps_->to_bins.transposed()),
      emphasis_(bins_),
      audible_(bins_),
      gains_(bins_),
      slopes_(bins_),
      powers_(bins_) {
  for (int k = 1; k < bins_; ++k) {
    emphasis_[k] = static_cast<float>(std::pow(k * framing.bin_hz() + 1000, -0.6));
    audible_[k] = k * framing.bin_hz() > 150 ? 1 / static_cast<float>(bins_) : 0;
  }
  const float total = sum_over_bins(bins_, [this](int k) { return emphasis_[k]; });
  for_each_bin(bins_, [this, total](int k) { emphasis_[k] /= total; });
  from_bins_.apply<1>({emphasis_.data(), 0}, {band_emphasis_.values, 0});
}

void Loss::of_masks(std::span<const FrameTruth> truth, std::span<const OutputRows> masks,
                    std::span<OutputRows> gradient, LossTerms& terms) {
  const float weight = mask_weight / static_cast<float>(truth.size());
  for (std::size_t frame = 0; frame < truth.size(); ++frame) {
    for_each_bin(bins_, [this, &now = truth[frame]](int k) {
      powers_[0][k] = norm(now.voices[k]);
      powers_[1][k] = norm(now.chosen[k]);
      powers_[2][k] = norm(now.input[k]);
    });
    neural::BandRows<3> bands;
    maps_->to_bands.apply<3>(std::as_const(powers_).view(), {bands.values, band_count});
    for (const int row : {0, 1}) {
      terms.masks += sum_over_bins(
          band_count, [&, weight, choice_ratio = row == 1 ? clear_choice_ratio : 0, mask = masks[frame][row],
                       slope = gradient[frame][row], wanted = bands[row]](int b) {
            const float power = square(floored(mask[b])) * bands[2][b] + faint;
            const float magnitude = compressed(power);
            const float error = magnitude - compressed(wanted[b] + faint);
            const float clarity = ramp(wanted[b] / (bands[2][b] + faint), least_clarity, full_clarity);
            const float share = weight * (band_emphasis_[0][b] + 0.5F / band_count) *
                                (error < 0 ? mask_shortfall_ratio + choice_ratio * clarity : 1);
            slope[b] = share * 4 * error * compression * magnitude / power * floored(mask[b]) * bands[2][b] *
                       (1 - gain_floor);
            return share * square(error);
          });
    }
  }
}

void Loss::of_gains(std::span<const FrameTruth> truth, std::span<const OutputRows> gains,
                    std::span<OutputRows> gradient, LossTerms& terms) {
  const std::size_t frames = truth.size();
  const float per_frame = 1 / static_cast<float>(frames);
  const auto spread = [&](std::size_t frame) {
    maps_->to_bins.apply<2>({gains[frame].values, band_count}, gains_.view());
  };

  float error_energy = negligible_error;
  std::vector<float> wanted(frames / syllable_frames);
  std::vector<float> voices(wanted.size());
  std::vector<float> heard(wanted.size());
  std::vector<float> kept(wanted.size());
  for (std::size_t frame = 0; frame < frames; ++frame) {
    spread(frame);
    const FrameTruth& now = truth[frame];
    const auto output = [&](int k) {
      return floored(gains_[0][k]) * (now.input[k] - gains_[1][k] * now.cancelled[k]);
    };
    error_energy += per_frame * sum_over_bins(bins_, [&](int k) {
                      return emphasis_[k] * norm(output(k) - now.wanted[k]);
                    });
    const auto add_to_syllable = [&](std::vector<float>& sums, const auto& power) {
      sums[frame / syllable_frames] +=
          sum_over_bins(bins_, [&](int k) { return audible_[k] * power(k); }) / syllable_frames;
    };
    add_to_syllable(wanted, [&](int k) { return norm(now.wanted[k]); });
    add_to_syllable(voices, [&](int k) { return norm(now.voices[k]); });
    add_to_syllable(heard, [&](int k) { return norm(now.input[k]); });
    add_to_syllable(kept, [&](int k) { return (output(k) * conj(now.wanted[k])).re; });
  }
  terms.energy += energy_weight * std::log10(error_energy);

  for (std::size_t frame = 0; frame < frames; ++frame) {
    const std::size_t syllable = frame / syllable_frames;
    const float scale = 1 / (wanted[syllable] + negligible_voice);
    const float lost = max(enough_kept * wanted[syllable] - kept[syllable], 0) * scale;
    const float muted = max(barely_kept * wanted[syllable] - kept[syllable], 0) * scale;
    // Another voice is less of an excuse than noise is.
    const float clarity =
        std::sqrt(wanted[syllable] * voices[syllable]) / (heard[syllable] + negligible_voice);
    const float weight = lost_weight + clear_voice_weight * ramp(clarity, least_clarity, full_clarity);
    terms.lost += per_frame * (weight * square(lost) + muted_weight * square(muted));
    spread(frame);
    const Slopes slopes{.error_energy = energy_weight / (error_energy * std::numbers::ln10_v<float>),
                        .agreement = -2 * (weight * lost + muted_weight * muted) * scale};
    terms.spectral += per_frame * frame_gradient(truth[frame], slopes, per_frame, gradient[frame]);
  }
}

// Returns the frame's spectral term. With Z = Y1 - share C, the output is gain Z.
float Loss::frame_gradient(const FrameTruth& truth, Slopes slopes, float weight, OutputRows& gradient) {
  const float spectral = sum_over_bins(bins_, [&, slopes, weight](int k) {
    const float gain = floored(gains_[0][k]);
    const Complex c = truth.cancelled[k];
    const Complex x = truth.wanted[k];
    const Complex z = truth.input[k] - gains_[1][k] * c;
    const float zz = norm(z) + faint;
    const float xx = norm(x) + faint;
    const float zx = (z * conj(x)).re;
    const float zc = (z * conj(c)).re;
    const float cx = (c * conj(x)).re;

    const float power = square(gain) * zz + faint;
    const float magnitude = compressed(power);
    const float target = compressed(xx);
    const float error = magnitude - target;
    const float inverse_lengths = 1 / std::sqrt(zz * xx);
    const float cosine = zx * inverse_lengths;
    const float by_magnitude = 2 * magnitude_weight * error + 2 * shortfall_weight * min(error, 0) +
                               phase_weight * target * (1 - cosine);

    // The slopes of the whole loss by the output's power, by Re(output X*) and by the cosine.
    const float by_power =
        emphasis_[k] * (by_magnitude * compression * magnitude / power + slopes.error_energy);
    const float by_agreement = audible_[k] * slopes.agreement - 2 * emphasis_[k] * slopes.error_energy;
    const float by_cosine = -emphasis_[k] * phase_weight * magnitude * target;
    slopes_[0][k] = weight * (1 - gain_floor) * (by_power * 2 * gain * zz + by_agreement * zx);
    slopes_[1][k] = weight * (by_cosine * (cosine * zc / zz - cx * inverse_lengths) -
                              by_power * 2 * square(gain) * zc - by_agreement * gain * cx);
    return emphasis_[k] * (magnitude_weight * square(error) + shortfall_weight * square(min(error, 0)) +
                           phase_weight * magnitude * target * (1 - cosine));
  });
  from_bins_.apply<2>(std::as_const(slopes_).view(), {gradient.values, band_count});
  return spectral;
}

}  // namespace dualmic::training
