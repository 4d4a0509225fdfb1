#include <algorithm>

#include "settings/find_named.h"
#include "settings/parameters.h"
#include "tools/analysis/feature_fit.h"
#include "tools/cli/back_to_back_setup.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/scene_files.h"

namespace dualmic::tool {
namespace {

using namespace offline;

// Eq. 14 weighs all bins alike, so at a higher rate most of its weight would lie where there is no speech.
constexpr int tuning_rate = 16000;
constexpr double most_minutes = 60;

std::vector<SpatialFeature> features_named(const std::string& list) {
  const std::vector<std::string> names = split(list, ",");
  if (names.empty()) {
    throw Error("name at least one feature");
  }
  for (const std::string& name : names) {
    find_named(spatial_features, name, "feature");
  }
  std::vector<SpatialFeature> chosen;
  std::ranges::copy_if(spatial_features, std::back_inserter(chosen), [&](const SpatialFeature& feature) {
    return std::ranges::contains(names, feature.name);
  });
  return chosen;
}

// Returns the minutes read.
double add_scenes(WienerError& error, const std::vector<SceneFiles>& scenes, ChannelPair channels) {
  double minutes = 0;
  for (const SceneFiles& scene : scenes) {
    const OpenScene opened = scene.open(channels.both(), tuning_rate);
    minutes += static_cast<double>(opened.expected_frames) / tuning_rate / 60;
    if (minutes > most_minutes) {
      throw Error(formatted("%s: the scenes last longer than the limit of %g minutes", scene.mixture.c_str(),
                            most_minutes));
    }
    with_subject(scene.name, [&] { error.add_scene(opened.read); });
  }
  return minutes;
}

Table feature_table(const Settings& before, const Settings& after) {
  Table table{"features",
              {{"feature", "Feature"},
               {"gain_before", "Gain before", 3},
               {"gain", "after", 3},
               {"time_constant_before", "Time constant before (s)", 2},
               {"time_constant", "after", 2}}};
  for (const SpatialFeature& feature : spatial_features) {
    const Field gain = parameter_named(before.method, feature.gain).field;
    const Field time_constant = parameter_named(before.method, feature.time_constant).field;
    table.rows.push_back({feature.name, gain.get(before), gain.get(after), time_constant.get(before),
                          time_constant.get(after)});
  }
  return table;
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& words) override;

  std::string output;
  std::vector<SpatialFeature> features{spatial_features.begin(), spatial_features.end()};
  ProcessingOptions options;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line)
    : options(line, Method::back_to_back), overwriting(line), report(line) {
  line.add({"output", "FILE", "The profile to write", 'o'}, output);
  line.add_handler({"features", "NAME,...", "Some of " + alternatives(spatial_features) + " (default: all)"},
                   [&](const std::string& list) { features = features_named(list); });
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& words) {
  line.require("output");

  BackToBackSetup setup(options, overwriting);
  if (!setup.settings.back_to_back.spatial_filter || looks(setup.settings, backtoback::Look::both)) {
    throw UsageError("tuning needs the spatial filter on, and the look on the talker's side alone");
  }
  const std::vector<SceneFiles> scenes = scenes_named(words, overwriting);
  OutputFile file(output, overwriting);
  WienerError error(setup.settings, setup.profile, tuning_rate);
  const double minutes = add_scenes(error, scenes, setup.settings.input_channels);
  const SplitError before = error.measure(setup.settings);
  const FeatureFit fit = [&] {
    Progress progress("Tuning");
    return fit_features([&](const Settings& settings) { return error.measure(settings); }, setup.settings,
                        features, [&](double done) { progress.update(done); });
  }();

  report.add({"minutes", "Audio (minutes)", 1}, minutes);
  report.add({"passes", "Passes"}, static_cast<double>(fit.passes));
  report.add({"stop", "Stopped by"}, fit.stopped_early ? "the held-out error" : "the search");
  report.add(feature_table(setup.settings, fit.settings));
  report.add({"errors",
              {{"part", "Mean square error"}, {"before", "before", 4}, {"after", "after", 4}},
              {{"training", before.training, fit.error.training},
               {"held out", before.held_out, fit.error.held_out}}});
  setup.settings = fit.settings;
  file.write(setup.profile_text());
  file.commit();
  report.print();
  return exit_code::success;
}

}  // namespace

const Command tune_command{
    .name = "tune",
    .arguments = "[OPTION...] -o FILE SCENE...",
    .summary = "Fit the back-to-back spatial filter to your own scenes",
    .description =
        "A SCENE is NAME.mix.wav with NAME.speech.wav beside it. The features' gains and\n"
        "time constants are fitted to the ideal Wiener gain on the first 80 % of each,\n"
        "until the last 20 % stops improving. Features that are not named are turned off.\n"
        "FILE holds what --profile held, the properties you set, and the result.",
    .example =
        "dualmic tune -o tuned.profile --profile camera.profile scenes/*.mix.wav\n"
        "dualmic tune -o levels.profile --features frame-level,bin-level street cafe",
    .fewest_arguments = 1,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
