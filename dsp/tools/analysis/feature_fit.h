// Fits the back-to-back features' gains and time constants (section 2.7 of the paper).
#pragma once

#include <array>
#include <functional>
#include <span>

#include "tools/analysis/wiener_error.h"

namespace dualmic::offline {

struct SpatialFeature {
  const char* name;
  const char* gain;  // this and the next are parameters
  const char* time_constant;
};

inline constexpr std::array spatial_features{
    SpatialFeature{"frame-level", "frame-level-gain", "frame-level-time-constant"},
    SpatialFeature{"bin-level", "bin-level-gain", "bin-level-time-constant"},
    SpatialFeature{"frame-delay", "frame-delay-gain", "frame-delay-time-constant"},
    SpatialFeature{"bin-delay", "bin-delay-gain", "bin-delay-time-constant"},
};

struct FeatureFit {
  Settings settings;
  SplitError error;
  int passes;  // over the scenes
  bool stopped_early;
};

// Lowers the training error by changing the `chosen` features, of which there must be at least one; the
// others are turned off. The result is the step with the lowest held-out error, and the search ends when five
// steps in a row have not lowered that. `progress` is given a share from 0 to 1.
FeatureFit fit_features(const std::function<SplitError(const Settings&)>& measure, const Settings& start,
                        std::span<const SpatialFeature> chosen, const std::function<void(double)>& progress);

}  // namespace dualmic::offline
