#include "faults/channel_repair.h"

namespace dualmic::faults {
namespace {

// A weak channel is never made more than this much louder than the other, so that nothing blasts out in the
// moment after its fault has ended.
constexpr float most_power_ratio = 10;

void scale(int bins, float gain, const ComplexBins& values, ComplexBins& result) {
  for_each_bin(bins, [gain, &values, &result](int k) { result.set(k, gain * values[k]); });
}

}  // namespace

Microphones ChannelRepair::repair(const Spectra& spectra, const Remedy& remedy) {
  remedy_ = remedy;
  const auto power = [&](int channel) {
    return sum_over_bins(bins_, [&spectrum = spectra[channel]](int k) { return norm(spectrum[k]); });
  };
  const auto repaired = [&](int channel) -> const Spectrum& {
    float& gain = remedy_.gains.at(channel);
    if (gain == 1) {
      return spectra[channel];
    }
    const float most =
        max(std::sqrt(most_power_ratio * power(1 - channel) / (power(channel) + tiny_power)), 1);
    gain = clamp(gain, -most, most);
    scale(bins_, gain, spectra[channel], repaired_[channel]);
    return repaired_[channel];
  };
  return {repaired(remedy.reference), remedy.alone ? nullptr : &repaired(1 - remedy.reference)};
}

void ChannelRepair::restore(OutputFilters& filters) const {
  const auto restore_one = [this](Filter& filter) {
    if (remedy_.reference == 1) {
      filter.swap_inputs();
    }
    for (const auto& [weights, gain] :
         {std::pair{&filter.first, remedy_.gains[0]}, {&filter.second, remedy_.gains[1]}}) {
      if (gain != 1) {
        scale(bins_, gain, *weights, *weights);
      }
    }
  };
  restore_one(filters.left);
  if (filters.split()) {
    restore_one(filters.right);
  }
}

}  // namespace dualmic::faults
