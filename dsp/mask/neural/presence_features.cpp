#include "mask/neural/presence_features.h"

#include <utility>

namespace dualmic::neural {
namespace {

constexpr float dynamic_range = 1e-7F;
constexpr float least_share = 1e-4F;
constexpr float unknown_level = 100;  // beyond the log2 of any power
constexpr double floor_rise_db_per_second = 2.5;
constexpr double peak_fall_db_per_second = 2;

enum SignalFeature {
  over_level,
  over_mean,
  over_floor,
  over_recent,
  secondary_over_mean,
  whitened_over_mean,
  novelty_fast,
  novelty_medium,
  coherence_fast,
  coherence_medium,
  coherence_slow,
  phase_cosine,
  phase_sine,
  level_difference,
  mean_level_difference,
  under_peak,
};

enum AimFeature {
  mismatch_now,
  mismatch_recent,
  mismatch_slow,
  mismatch_cosine,
  mismatch_sine,
  mismatch_in_level,
  aim_leak,
  aim_level,
  spatial_probability,
  is_aimed,
  is_nearest,
  is_two_sided,
  is_pair,
  bin_width,
  aim_spread,
  frame_under_peak,
};

// Scaled first, to keep the products of its elements within single precision.
constexpr Covariance at_unit_power(Covariance c) { return (1 / (trace(c) + tiny_power)) * c; }

constexpr float incoherence(Covariance unit) {
  return max(determinant(unit), 0) / (unit.first * unit.second + 1e-9F);
}

}  // namespace

PresenceFeatures::PresenceFeatures(const Framing& framing)
    : bins_(framing.speech_bins()),
      maps_(shared_table<BandMaps>(framing)),
      fast_rate_(framing, 0.05),
      medium_rate_(framing, 0.4),
      slow_rate_(framing, 1.6),
      mean_rate_(framing, 1),
      level_rate_(framing, 1.5),
      floor_rise_(static_cast<float>(floor_rise_db_per_second * framing.hop_seconds()) /
                  db_per_power_doubling),
      peak_fall_(static_cast<float>(peak_fall_db_per_second * framing.hop_seconds()) / db_per_power_doubling),
      bin_width_(static_cast<float>(std::log2(framing.bin_hz() / narrow_band_hz))),
      fast_(bins_),
      medium_(bins_),
      slow_(bins_),
      in_bins_(bins_),
      direction_(framing) {
  std::fill_n(memory_[noise_floor], band_count, unknown_level);
  std::fill_n(memory_[peak], band_count, -unknown_level);
}

void PresenceFeatures::compute(const Spectrum& y1, const Spectrum& y2, bool pair, const Request& request,
                               const Bins* spatial) {
  fast_share_ = fast_rate_.next();
  measure_signal(y1, y2);
  if (request.aim != nullptr) {
    measure_aim(y1, y2, *request.aim, spatial != nullptr ? *spatial : request.aim->spread);
    maps_->to_bands.apply<measure_count>(std::as_const(in_bins_).view(), {in_bands_.values, band_count});
  } else {
    maps_->to_bands.apply<blocked>(std::as_const(in_bins_).view(),
                                   {in_bands_.values, band_count});  // only the rows before the aim's
  }

  level_now_ =
      sum_over_bins(band_count, [this](int b) { return std::sqrt(in_bands_[primary][b]); }) / band_count;
  level_ = mix(level_, level_now_, level_rate_.next());
  levels_.floor = dynamic_range * square(level_) + tiny_power;
  describe_signal(pair ? 1 : 0);
  describe_aim(pair ? 1 : 0, request, spatial != nullptr);
  if (pair && request.voices != mvdr::Voices::all && !request.two_sided) {
    describe_direction(request.aim);
  } else {
    frame_ = {};
  }
}

void PresenceFeatures::describe_direction(const Prior* aim) {
  DirectionFeatures::Evidence evidence;
  for_each_bin(band_count, [&, has_aim = aim != nullptr ? 1.0F : 0.0F, floor = levels_.floor](int b) {
    const float weight = ramp(signal_[over_floor][b], 0.4F, 1.2F);  // 6 to 18 dB
    const float in_phase =
        (in_bands_[secondary][b] + in_bands_[expected][b] - in_bands_[blocked][b]) / 2;  // Re(Y2 E*)
    const float scale =
        has_aim / (std::sqrt(in_bands_[secondary][b] + floor) * std::sqrt(in_bands_[expected][b] + floor));
    evidence[0][b] = weight * (scale * in_phase + (1 - has_aim) * signal_[phase_cosine][b]);
    evidence[1][b] = weight * (scale * in_bands_[mismatch_phase][b] + (1 - has_aim) * signal_[phase_sine][b]);
    evidence[2][b] = weight;
  });
  frame_ = direction_.compute(evidence, aim);
}

void PresenceFeatures::measure_signal(const Spectrum& y1, const Spectrum& y2) {
  const auto follow = [&](CovarianceBins& average, float rate, float* unexplained, float* incoherent) {
    for_each_bin(bins_, [&, rate, unexplained, incoherent](int k) {
      const Covariance now = outer_product(y1[k], y2[k]);
      const Covariance before = average[k];
      const Covariance after = mix(before, now, rate);
      average.set(k, after);
      unexplained[k] = max(adjugate_product(at_unit_power(before), at_unit_power(now)), 0);
      incoherent[k] = incoherence(at_unit_power(after));
    });
  };
  follow(fast_, fast_share_, in_bins_[unexplained_fast], in_bins_[incoherence_fast]);
  follow(medium_, medium_rate_.next(), in_bins_[unexplained_medium], in_bins_[incoherence_medium]);
  for_each_bin(bins_, [&, rate = slow_rate_.next()](int k) {
    const Covariance now = outer_product(y1[k], y2[k]);
    const Covariance slow = mix(slow_[k], at_unit_power(now), rate);
    const Covariance invertible{slow.first + least_share, slow.second + least_share, slow.cross};
    slow_.set(k, slow);
    in_bins_[primary][k] = now.first;
    in_bins_[secondary][k] = now.second;
    in_bins_[cross_real][k] = now.cross.re;
    in_bins_[cross_imaginary][k] = now.cross.im;
    in_bins_[whitened][k] = max(adjugate_product(invertible, now), 0) / determinant(invertible);
    in_bins_[incoherence_slow][k] = incoherence(slow);
  });
}

void PresenceFeatures::measure_aim(const Spectrum& y1, const Spectrum& y2, const Prior& aim,
                                   const Bins& hint) {
  for_each_bin(bins_, [&](int k) {
    const Complex predicted = aim.mean[k] * y1[k];
    const Complex error = y2[k] - predicted;
    in_bins_[blocked][k] = norm(error);
    in_bins_[leaked][k] = aim.leak[k] * norm(y1[k]);
    in_bins_[expected][k] = norm(predicted);
    in_bins_[mismatch_phase][k] = (error * conj(predicted)).im;
    in_bins_[slow_mismatch][k] =
        blocked_power(slow_[k], aim.mean[k]) / (aim.leak[k] * slow_[k].first + least_share);
    in_bins_[hinted][k] = hint[k] * norm(y1[k]);
  });
}

void PresenceFeatures::describe_signal(float pair) {
  const float log_level = fast_log2(square(level_) + tiny_power);
  // The first 50 ms may be fading in, and a floor that low would take seconds to rise.
  const float rise = fast_rate_.filling() ? unknown_level : floor_rise_;
  for_each_bin(band_count, [this, pair, log_level, floor = levels_.floor, fast = fast_share_,
                            rate = mean_rate_.next(), rise, fall = peak_fall_](int b) {
    const auto log_power = [&](Measure measure) { return fast_log2(in_bands_[measure][b] + floor); };
    const auto log_share = [&](Measure measure) { return fast_log2(in_bands_[measure][b] + least_share); };
    const auto follow = [&](Memory memory, float value, float share) {
      return memory_[memory][b] = mix(memory_[memory][b], value, share);
    };
    const float power = in_bands_[primary][b] + floor;
    const float log_primary = fast_log2(power);
    const float log_secondary = log_power(secondary);
    const float log_whitened = log_power(whitened);
    const float log_recent = fast_log2(follow(recent_primary, power, fast));
    const float usual_primary = follow(mean_primary, log_primary, rate);
    const float usual_secondary = follow(mean_secondary, log_secondary, rate);
    const float least = min(memory_[noise_floor][b] + rise, log_recent);
    const float most = max(memory_[peak][b] - fall, log_recent);
    const float cross_scale = pair / (std::sqrt(power) * std::sqrt(in_bands_[secondary][b] + floor));
    memory_[noise_floor][b] = least;
    memory_[peak][b] = most;
    levels_.power[0][b] = power;

    signal_[over_level][b] = as_feature(log_primary - log_level);
    signal_[over_mean][b] = as_feature(log_primary - usual_primary);
    signal_[over_floor][b] = as_feature(log_primary - least);
    signal_[over_recent][b] = as_feature(2 * (log_primary - log_recent));
    signal_[under_peak][b] = as_feature(log_recent - most);
    signal_[secondary_over_mean][b] = pair * as_feature(log_secondary - usual_secondary);
    signal_[whitened_over_mean][b] =
        pair * as_feature(log_whitened - follow(mean_whitened, log_whitened, rate));
    signal_[novelty_fast][b] = pair * as_feature(log_share(unexplained_fast));
    signal_[novelty_medium][b] = pair * as_feature(log_share(unexplained_medium));
    signal_[coherence_fast][b] = pair * as_feature(-log_share(incoherence_fast));
    signal_[coherence_medium][b] = pair * as_feature(-log_share(incoherence_medium));
    signal_[coherence_slow][b] = pair * as_feature(-log_share(incoherence_slow));
    signal_[phase_cosine][b] = cross_scale * in_bands_[cross_real][b];
    signal_[phase_sine][b] = cross_scale * in_bands_[cross_imaginary][b];
    signal_[level_difference][b] = pair * as_feature(2 * (log_secondary - log_primary));
    signal_[mean_level_difference][b] = pair * as_feature(2 * (usual_secondary - usual_primary));
  });
}

void PresenceFeatures::describe_aim(float pair, const Request& request, bool spatial) {
  const float log_now = fast_log2(square(level_now_) + levels_.floor);
  log_peak_level_ = max(log_peak_level_ - peak_fall_, log_now);
  const auto fill = [this](AimFeature feature, float value) {
    std::fill_n(aim_[feature], band_count, value);
  };
  fill(is_aimed, request.aim != nullptr ? 1 : 0);
  fill(is_nearest, request.voices == mvdr::Voices::nearest ? 1 : 0);
  fill(is_two_sided, request.two_sided ? 1 : 0);
  fill(is_pair, pair);
  fill(bin_width, bin_width_);
  fill(frame_under_peak, as_feature(log_now - log_peak_level_));
  if (request.aim == nullptr) {
    std::fill(aim_[0], aim_[is_aimed], 0.0F);
    fill(aim_spread, 0);
    return;
  }
  for_each_bin(band_count, [this, floor = levels_.floor, fast = fast_share_,
                            has_spatial = spatial ? 1.0F : 0.0F](int b) {
    const auto power = [&](Measure measure) { return in_bands_[measure][b] + floor; };
    const float error = memory_[recent_blocked][b] = mix(memory_[recent_blocked][b], power(blocked), fast);
    const float allowed = memory_[recent_leaked][b] = mix(memory_[recent_leaked][b], power(leaked), fast);
    const float inverse = 1 / power(primary);
    const float cross_scale = 1 / (std::sqrt(power(blocked)) * std::sqrt(power(expected)));
    const float in_phase =
        (in_bands_[secondary][b] - in_bands_[blocked][b] - in_bands_[expected][b]) / 2;  // Re(B E*)
    aim_[mismatch_now][b] = as_feature(fast_log2(power(blocked) / power(leaked)));
    aim_[mismatch_recent][b] = as_feature(2 * fast_log2((error + floor) / (allowed + floor)));
    aim_[mismatch_slow][b] = as_feature(fast_log2(in_bands_[slow_mismatch][b] + least_share));
    aim_[mismatch_cosine][b] = clamp(cross_scale * in_phase, -1, 1);
    aim_[mismatch_sine][b] = cross_scale * in_bands_[mismatch_phase][b];
    aim_[mismatch_in_level][b] =
        as_feature(2 * fast_log2(power(secondary) / (power(expected) + power(leaked))));
    aim_[aim_leak][b] = as_feature(fast_log2(power(leaked) * inverse));
    aim_[aim_level][b] = as_feature(fast_log2(power(expected) * inverse));
    aim_[spatial_probability][b] = has_spatial * (0.5F + in_bands_[hinted][b] * inverse);
    aim_[aim_spread][b] = (1 - has_spatial) * min(2 * std::sqrt(in_bands_[hinted][b] * inverse), 4);
  });
}

}  // namespace dualmic::neural
