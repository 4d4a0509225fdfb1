#include "meter/meter.h"

#include <algorithm>
#include <utility>

namespace dualmic::meter {
namespace {

constexpr double noise_time_constant = 0.3;
// A bin with this much presence or more says nothing about the noise.
constexpr float telling_presence = 0.3F;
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
      delay_finder_(framing),
      power_(bins_),
      noise_(bins_),
      noise_weight_(bins_) {}

void Meter::update(const Settings& settings) {
  primary_ = settings.primary_channel;
  spacing_ = settings.mic_spacing;
}

float Meter::output_power(const Frame& frame, const Filter& filter) const {
  const auto& spectra = frame.spectra;
  return sum_over_bins(bins_, [&](int k) { return norm(filter.apply(k, spectra[0][k], spectra[1][k])); });
}

void Meter::observe(const Frame& frame, const OutputFilters& filters, Processor& processor) {
  const Spectrum& primary = frame.spectra[primary_];
  const Bins& presence = processor.talker_presence();
  const float step = frame.complete ? noise_step_ : 0;
  // The noise is the mean power of the recent bins that lack the talker.
  for_each_bin(bins_, [&, step](int k) {
    power_[k] = norm(primary[k]);
    const float share = step * max(1 - presence[k] * (1 / telling_presence), 0);
    noise_weight_[k] = mix(noise_weight_[k], 1, share);
    noise_[k] = mix(noise_[k], power_[k], share / (noise_weight_[k] + tiny_power));
  });
  const float input = sum_over_bins(bins_, [this](int k) { return power_[k]; });
  const float talker = sum_over_bins(bins_, [&](int k) { return presence[k] * power_[k]; });
  ++sums_.frames;
  sums_.presence += talker / (input + tiny_power);
  sums_.input += input;
  sums_.noise += sum_over_bins(
      bins_, [&](int k) { return mix(power_[k], noise_[k], min(presence[k] * (1 / telling_presence), 1)); });
  sums_.output +=
      output_power(frame, filters.left) + (filters.split ? output_power(frame, filters.right) : 0);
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
