#include "engine/warnings.h"

#include <utility>

#include "settings/parameters.h"

namespace dualmic {

std::optional<std::string> Warnings::next(const Enhancer& enhancer) {
  if (const char* conflict = conflict_in(enhancer.settings(), !enhancer.profile().talker.empty());
      conflict != nullptr && !std::exchange(of_settings_, true)) {
    return conflict;
  }
  if (enhancer.rejected_samples() && !std::exchange(of_samples_, true)) {
    return "the input holds NaN, infinite or absurdly large samples, which count as zero";
  }
  if (faults::Fault fault = enhancer.fault(); fault && !of_faults_[static_cast<std::size_t>(fault.kind)]) {
    of_faults_.set(static_cast<std::size_t>(fault.kind));
    if (picked_ && fault.channel != faults::both_channels) {
      fault.channel = picked_->at(fault.channel);
    }
    return fault.text();
  }
  return std::nullopt;
}

}  // namespace dualmic
