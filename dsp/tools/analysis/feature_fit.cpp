#include "tools/analysis/feature_fit.h"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>

#include "core/error.h"
#include "settings/parameters.h"

namespace dualmic::offline {
namespace {

constexpr int patience = 5;
constexpr int passes_per_parameter = 15;
constexpr double first_step = 0.2;  // this and the next are shares of a parameter's range
constexpr double last_step = 0.003;

// A parameter's range as 0 to 1; logarithmic for a time constant.
struct Coordinate {
  double position(const Settings& settings) const {
    const double value = parameter->field.get(settings);
    return logarithmic
               ? std::log(value / parameter->minimum) / std::log(parameter->maximum / parameter->minimum)
               : value;
  }

  // To three decimals, so that the values that are measured are those that people read and type.
  void move(Settings& settings, double position) const {
    const double value =
        logarithmic ? parameter->minimum * std::pow(parameter->maximum / parameter->minimum, position)
                    : position;
    parameter->field.set(settings, std::round(value * 1000) / 1000);
  }

  const Parameter* parameter;
  bool logarithmic;
};

struct Search {
  double try_point(std::span<const double> point) {
    Settings settings = best.settings;
    for (std::size_t i = 0; i < point.size(); ++i) {
      coordinates[i].move(settings, point[i]);
    }
    const SplitError error = measure(settings);
    progress(static_cast<double>(++best.passes) / max_passes());
    if (error.training < lowest_training) {
      lowest_training = error.training;
      // The first passes only probe each parameter in turn.
      idle_steps += best.passes > 2 * std::ssize(coordinates) + 1 ? 1 : 0;
      if (error.held_out < best.error.held_out) {
        best.settings = settings;
        best.error = error;
        idle_steps = 0;
      }
    }
    best.stopped_early = idle_steps >= patience;
    return error.training;
  }

  int max_passes() const { return passes_per_parameter * static_cast<int>(coordinates.size()); }

  const std::function<SplitError(const Settings&)>& measure;
  const std::function<void(double)>& progress;
  FeatureFit best;
  std::vector<Coordinate> coordinates;
  double lowest_training = INFINITY;
  int idle_steps = 0;
  nlopt_opt optimiser = nullptr;
  std::exception_ptr failure;
};

// No exception may pass through NLopt's C.
double objective(unsigned count, const double* point, double* /*gradient*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  double error = 0;
  try {
    error = search.try_point({point, count});
  } catch (...) {
    search.failure = std::current_exception();
  }
  if (search.failure || search.best.stopped_early) {
    nlopt_force_stop(search.optimiser);
  }
  return error;
}

}  // namespace

// Powell's BOBYQA needs no gradient, and keeps to bounds, which take the place of eq. 15's penalties.
FeatureFit fit_features(const std::function<SplitError(const Settings&)>& measure, const Settings& start,
                        std::span<const SpatialFeature> chosen, const std::function<void(double)>& progress) {
  Search search{measure, progress, {start, {INFINITY, INFINITY}}};
  for (const SpatialFeature& feature : spatial_features) {
    set_parameter(search.best.settings, feature.gain, 1.0);
  }
  std::vector<double> point;
  for (const SpatialFeature& feature : chosen) {
    for (const char* name : {feature.gain, feature.time_constant}) {
      search.coordinates.push_back({&parameter_named(start.method, name), name == feature.time_constant});
      point.push_back(std::clamp(search.coordinates.back().position(start), 0.0, 1.0));
    }
  }

  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(
      nlopt_create(NLOPT_LN_BOBYQA, point.size()), nlopt_destroy);
  search.optimiser = optimiser.get();
  nlopt_set_min_objective(search.optimiser, objective, &search);
  nlopt_set_lower_bounds1(search.optimiser, 0);
  nlopt_set_upper_bounds1(search.optimiser, 1);
  nlopt_set_initial_step1(search.optimiser, first_step);
  nlopt_set_xtol_abs1(search.optimiser, last_step);
  nlopt_set_maxeval(search.optimiser, search.max_passes());
  double lowest = 0;
  const nlopt_result result = nlopt_optimize(search.optimiser, point.data(), &lowest);
  if (search.failure) {
    std::rethrow_exception(search.failure);
  }
  if (!std::isfinite(search.best.error.held_out)) {
    throw Error(std::string("the search gave no result: ") + nlopt_result_to_string(result));
  }
  return search.best;
}

}  // namespace dualmic::offline
