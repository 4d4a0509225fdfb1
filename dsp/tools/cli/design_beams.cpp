#include <glib.h>

#include <algorithm>
#include <filesystem>

#include "core/text_file.h"
#include "settings/parameters.h"
#include "tools/analysis/chirp.h"
#include "tools/analysis/directivity_table.h"
#include "tools/cli/back_to_back_setup.h"
#include "tools/cli/beam_patterns.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"

namespace dualmic::tool {
namespace {

using namespace offline;

constexpr int chirp_rate = 48000;
constexpr double longest_seconds = 60;
constexpr Range angle_range{-360, 360};

// A hyphen is a minus only where it cannot be joining two words: "-30.wav" or "turn_-30.wav".
double angle_in_name(const std::string& path) {
  g_autofree char* stem = g_utf8_make_valid(std::filesystem::path(path).stem().c_str(), -1);
  g_autoptr(GRegex) last_number = g_regex_new(R"(((?:(?<![[:alnum:]])-)?[0-9]+(?:\.[0-9]+)?)[^0-9]*$)",
                                              G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  const bool found = g_regex_match(last_number, stem, G_REGEX_MATCH_DEFAULT, &match);
  const double degrees =
      found ? g_ascii_strtod(take_string(g_match_info_fetch(match, 1)).c_str(), nullptr) : NAN;
  if (!found || std::abs(degrees) > angle_range.maximum) {
    throw UsageError(path + ": its name does not end with an angle; give --angles");
  }
  return degrees;
}

struct ChirpOptions {
  void add_to(CommandLine& line) {
    line.add_handler({"angles", "DEGREES,...", "Of each RECORDING (default: the last number in its name)"},
                     [this](const std::string& list) {
                       for (const std::string& word : split(list, ",")) {
                         angles.push_back(parse_number(word, angle_range));
                       }
                     });
    line.add({"chirp", "FILE", "What was played, if not the sweep of --write-chirp"}, chirp);
    line.add({"gate", "SECONDS", "Leave out echoes that arrive this long after the direct sound"}, gate,
             {0.001, 0.05});
    pair.add_option(line);
  }

  std::vector<double> angles;
  std::string chirp;
  double gate = 0.005;
  ChannelChoice pair;
};

void require_short(const std::string& path, std::size_t frames, int rate) {
  if (static_cast<double>(frames) > longest_seconds * rate) {
    throw Error(formatted("%s: longer than the limit of %g s for one chirp", path.c_str(), longest_seconds));
  }
}

Directivity measure_recordings(const std::vector<std::string>& paths, const ChirpOptions& options,
                               int front_channel) {
  std::vector<double> angles = options.angles;
  if (angles.empty()) {
    std::ranges::transform(paths, std::back_inserter(angles), angle_in_name);
  }
  if (angles.size() != paths.size()) {
    throw UsageError(formatted("there are %zu angles for %zu recordings", angles.size(), paths.size()));
  }
  DirectivityBuilder builder;
  Progress progress("Measuring");
  MonoRecording chirp;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Stereo recording = read_stereo(paths[i], options.pair, chirp.rate);
    require_short(paths[i], recording.frames(), recording.rate);
    if (i == 0) {
      chirp = options.chirp.empty() ? MonoRecording{recording.rate, measurement_chirp(recording.rate)}
                                    : read_mono(options.chirp, recording.rate);
      require_short(options.chirp, chirp.samples.size(), chirp.rate);
    }
    with_subject(paths[i], [&] {
      for (const auto& [hz, pair] : measure_chirp(chirp.samples, recording, options.gate)) {
        builder.add(angles[i], hz, front_channel == 0 ? pair : ResponsePair{pair.rear, pair.front});
      }
    });
    progress.update(static_cast<double>(i + 1) / static_cast<double>(paths.size()));
  }
  return builder.finish();
}

// The delay features and the check on the microphones go by the spacing, not by the directivity.
void adopt_measured_spacing(BackToBackSetup& setup) {
  const Parameter& parameter = parameter_named(Method::back_to_back, "mic-spacing");
  const double spacing = acoustic_spacing(setup.profile.directivity);
  if (spacing >= parameter.minimum && spacing <= parameter.maximum) {
    setup.settings.mic_spacing = spacing;
  }
}

int write_chirp(const std::string& path, const Overwriting& overwriting) {
  OutputFile file(path, overwriting);
  write_wav(file, measurement_chirp(chirp_rate), 1, chirp_rate);
  file.commit();
  return exit_code::success;
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& paths) override;

  std::string output;
  std::string table;
  std::string chirp_output;
  std::string table_output;
  std::string plot;
  ChirpOptions chirp_options;
  ProcessingOptions options;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line)
    : options(line, Method::back_to_back), overwriting(line), report(line) {
  line.add({"output", "FILE", "The profile to write", 'o'}, output);
  line.add({"write-chirp", "FILE", "Only write the sweep to play, as WAV"}, chirp_output);
  chirp_options.add_to(line);
  line.add({"table", "FILE", "Take the directivity from this CSV table"}, table);
  line.add({"write-table", "FILE", "Also write the directivity as a CSV table"}, table_output);
  line.add({"plot", "FILE", "Draw the microphones' and the beams' patterns, as PNG or SVG"}, plot);
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& paths) {
  if (std::ranges::count(std::array{paths.empty(), table.empty(), chirp_output.empty()}, false) != 1) {
    throw UsageError("give one of: recordings, --table or --write-chirp");
  }
  if (!chirp_output.empty()) {
    return write_chirp(chirp_output, overwriting);
  }
  line.require("output");

  overwriting.protect(paths);
  overwriting.protect({table, chirp_options.chirp});
  BackToBackSetup setup(options, overwriting);
  OutputFile file(output, overwriting);
  OptionalOutput table_file(table_output, overwriting);
  OptionalOutput picture(checked_picture_name(plot), overwriting);
  setup.profile.directivity = paths.empty()
                                  ? parse_directivity_table(read_text_file(table, max_table_megabytes), table,
                                                            setup.settings.mic_spacing)
                                  : measure_recordings(paths, chirp_options, setup.settings.primary_channel);
  if (!line.given("mic-spacing")) {
    adopt_measured_spacing(setup);
  }
  const std::vector<BeamPatterns> patterns = octave_patterns(setup.profile, setup.settings);
  require_facing_front(patterns);

  file.write(setup.profile_text());
  if (picture) {
    picture->write(draw_polar_charts(plot, polar_charts(patterns)));
  }
  if (table_file) {
    table_file->write(directivity_table_text(setup.profile.directivity));
    table_file->commit();
  }
  if (picture) {
    picture->commit();
  }
  file.commit();
  report.add({"angles", "Angles"}, static_cast<double>(setup.profile.directivity.degrees.size()));
  report.add({"frequencies", "Frequencies"}, static_cast<double>(setup.profile.directivity.hz.size()));
  report.add({"spacing_mm", "Spacing (mm)", 1}, 1000 * setup.settings.mic_spacing);
  report.add(rejection_table(patterns));
  report.print();
  return exit_code::success;
}

}  // namespace

const Command design_beams_command{
    .name = "design-beams",
    .arguments = "[OPTION...] -o FILE RECORDING... | --table FILE",
    .summary = "Measure a back-to-back device's directivity, and design its beams",
    .description =
        "Play the sweep from a loudspeaker about a metre away, and record it once for each\n"
        "turn of the device; 0 degrees is the front. Or give a table with the columns\n"
        "frequency_hz, angle_deg, front_db and rear_db, and optionally front_phase_deg and\n"
        "rear_phase_deg. FILE is a profile for backtoback-spatialfilter.",
    .example =
        "dualmic design-beams --write-chirp chirp.wav\n"
        "dualmic design-beams -o camera.profile --plot beams.png turn-*.wav\n"
        "dualmic design-beams -o camera.profile --table capsules.csv",
    .fewest_arguments = 0,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
