#include "faults/channel_repair.h"

namespace dualmic::faults {
namespace {

void negate(int bins, const ComplexBins& values, ComplexBins& result) {
  for_each_bin(bins, [&values, &result](int k) { result.set(k, -1 * values[k]); });
}

}  // namespace

Microphones ChannelRepair::repair(const Spectra& spectra, const Remedy& remedy) {
  remedy_ = remedy;
  const Spectrum* other = &spectra[1 - remedy.reference];
  if (remedy.inverted) {
    negate(bins_, *other, repaired_);
    other = &repaired_;
  }
  return {spectra[remedy.reference], remedy.alone ? nullptr : other};
}

void ChannelRepair::restore(OutputFilters& filters) const {
  const auto restore_one = [this](Filter& filter) {
    if (remedy_.inverted) {
      negate(bins_, filter.second, filter.second);
    }
    if (remedy_.reference == 1) {
      filter.swap_inputs();
    }
  };
  restore_one(filters.left);
  if (filters.split) {
    restore_one(filters.right);
  }
}

}  // namespace dualmic::faults
