#include "engine/meter.h"

#include <algorithm>
#include <utility>

namespace dualmic::meter {
namespace {

constexpr double noise_time_constant = 0.3;
// The talker's share of a frame's power at which speech starts to count as present, and is certain.
constexpr float least_talker_share = 0.08F;
constexpr float certain_talker_share = 0.25F;
// The same for the natural logarithm of a frame's power over the noise.
constexpr float least_log_snr = 0.2F;
constexpr float certain_log_snr = 0.7F;
// The noise follows this much more slowly during speech, in case that is in fact a new noise.
constexpr float creep = 0.01F;
constexpr double widest_spacing = 1;  // metres
// Sounds within this many degrees of broadside are from the side.
constexpr double side_degrees = 20;

}  // namespace

const char* Bearing::side() const {
  if (std::abs(degrees.value_or(90) - 90) < side_degrees) {
    return "side";
  }
  return delay > 0 ? "front" : "rear";
}

Meter::Meter(const Framing& framing)
    : bins_(framing.bins()),
      noise_step_(smoothing(framing.hop_seconds(), noise_time_constant)),
      delay_finder_(framing) {}

void Meter::update(const Settings& settings) {
  primary_ = settings.primary_channel;
  spacing_ = settings.mic_spacing;
}

// The mean level in the talker's pauses. Louder frames are capped, for they may be unnoticed speech.
void Meter::track_noise(float level, float speaking) {
  if (speaking > 0) {
    log_noise_ = mix(log_noise_, level, creep * noise_step_);
    return;
  }
  noise_weight_ = mix(noise_weight_, 1, noise_step_);
  log_noise_ = mix(log_noise_, min(level, log_noise_ + certain_log_snr), noise_step_ / noise_weight_);
}

void Meter::observe(const Frame& frame, const OutputFilters& filters, const Bins& presence) {
  const Spectrum& primary = frame.spectra[primary_];
  const float input = sum_over_bins(bins_, [&](int k) { return norm(primary[k]); });
  const float talker = sum_over_bins(bins_, [&](int k) { return presence[k] * norm(primary[k]); });
  const float share = talker / (input + tiny_power);
  const float level = std::log(input + tiny_power);
  // With no speech model the talker is any sound from their place, so it must also stand out from the noise.
  const float speaking = min(ramp(share, least_talker_share, certain_talker_share),
                             ramp(level - log_noise_, least_log_snr, certain_log_snr));
  if (frame.complete) {
    track_noise(level, speaking);
  }
  // A stream's first frames are not whole, and nothing is known of the noise until one is.
  if (noise_weight_ == 0) {
    return;
  }
  ++sums_.frames;
  sums_.presence += speaking;
  sums_.input += input;
  sums_.noise += std::exp(log_noise_);
  sums_.output += filtered_power(bins_, frame.spectra, filters);
  delay_finder_.add(primary, frame.spectra[1 - primary_]);
}

Reading Meter::take() {
  const Sums sums = std::exchange(sums_, {});
  if (sums.frames == 0) {
    return {};
  }
  const double longest_delay = (spacing_ > 0 ? spacing_ : widest_spacing) / speed_of_sound;
  Bearing bearing{delay_finder_.take(longest_delay)};
  if (spacing_ > 0) {
    bearing.degrees = std::acos(bearing.delay / longest_delay) / radians(1);
  }
  const double snr = std::max(sums.input - sums.noise, 0.0) / (sums.noise + tiny_power);
  return {.speech_presence = sums.presence / sums.frames,
          .snr = std::clamp(db_from_power(snr), lowest_snr, highest_snr),
          .attenuation = db_from_power((sums.input + tiny_power) / (sums.output + tiny_power)),
          .bearing = bearing};
}

}  // namespace dualmic::meter
