#include <algorithm>

#include "settings/find_named.h"
#include "settings/parameters.h"
#include "tools/analysis/enhance.h"
#include "tools/analysis/synchronise.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/processing_options.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "tools/cli/plot/plot.h"
#include "tools/cli/scene_files.h"

namespace dualmic::tool {
namespace {

using namespace offline;

struct Reference {
  const char* name;
  bool early;
};
constexpr std::array references{Reference{"speech", false}, Reference{"early", true}};

std::vector<Value> mean_row(const Table& table) {
  std::vector<Value> row{"Mean"};
  for (std::size_t column = 1; column < table.columns.size(); ++column) {
    double sum = 0;
    for (const std::vector<Value>& figures : table.rows) {
      sum += std::get<double>(figures[column]);
    }
    row.emplace_back(sum / static_cast<double>(table.rows.size()));
  }
  return row;
}

// A signal that comes in pieces, kept only at STOI's rate unless it is to be drawn.
class Gathered {
public:
  Gathered(int rate, bool drawn) : drawn_(drawn), resampler_(rate, stoi_rate) {}

  void add(const Mono& piece) {
    resampler_.add(piece, for_stoi);
    whole.insert(whole.end(), piece.begin(), drawn_ ? piece.end() : piece.begin());
  }
  void finish() { resampler_.finish(for_stoi); }

  Mono for_stoi, whole;

private:
  bool drawn_;
  Resampler resampler_;
};

std::vector<Value> evaluate_scene(const std::string& name, const OpenScene& scene, const Settings& settings,
                                  const Profile& profile, OutputFile* picture) {
  Gathered clean(scene.rate, picture != nullptr);
  Gathered noisy = clean;
  Gathered enhanced = clean;
  SiSdr sdr_before;
  SiSdr sdr_after;
  ComponentMeter meter(scene.rate);
  enhance_scene(scene.read, scene.rate, settings, profile, [&](const EnhancedScene& piece) {
    Mono heard(piece.mixture.size());
    std::ranges::transform(piece.before.speech, piece.before.noise, heard.begin(), std::plus());
    clean.add(piece.reference);
    noisy.add(heard);
    enhanced.add(piece.mixture);
    sdr_before.add(piece.reference, heard);
    sdr_after.add(piece.reference, piece.mixture);
    meter.add(piece.before, piece.after);
  });
  for (Gathered* signal : {&clean, &noisy, &enhanced}) {
    signal->finish();
  }
  const ComponentChange change = meter.change();
  if (picture != nullptr) {
    picture->write(draw_spectrograms(
        picture->path(),
        {{"Before: " + name, noisy.whole}, {"After", enhanced.whole}, {"Clean speech", clean.whole}},
        scene.rate));
  }
  return {name,
          stoi(clean.for_stoi, noisy.for_stoi, stoi_rate),
          stoi(clean.for_stoi, enhanced.for_stoi, stoi_rate),
          sdr_before.db(),
          sdr_after.db(),
          change.segmental_snr_gain,
          change.snr_gain,
          change.speech_distortion,
          change.speech_gain};
}

Table evaluate_scenes(const std::vector<SceneFiles>& scenes, const ProcessingOptions& options,
                      bool early_reference, OutputFile* picture) {
  const Profile profile = options.profile();
  Settings settings = with_tuning(options.settings(), profile.tuning);
  const std::array channels = settings.input_channels.both();
  set_parameter(settings, "input-channels", "0,1");  // they are picked as the files are read
  Table table{"scenes",
              {{"name", "Scene"},
               {"stoi_before", "STOI", 3},
               {"stoi", "after", 3},
               {"si_sdr_before_db", "SI-SDR dB", 1},
               {"si_sdr_db", "after", 1},
               {"segmental_snr_gain_db", "Seg. ΔSNR dB", 1},
               {"snr_gain_db", "ΔSNR dB", 1},
               {"distortion_percent", "Distortion %", 1},
               {"speech_gain_db", "Speech dB", 1}}};
  Progress progress("Evaluating");
  for (const SceneFiles& scene : scenes) {
    const OpenScene opened = scene.open(channels, 0, early_reference);
    table.rows.push_back(with_subject(
        scene.name, [&] { return evaluate_scene(scene.name, opened, settings, profile, picture); }));
    progress.update(static_cast<double>(table.rows.size()) / static_cast<double>(scenes.size()));
  }
  if (scenes.size() > 1) {
    table.rows.push_back(mean_row(table));
  }
  return table;
}

Table evaluate_files(const std::vector<std::string>& paths, const std::string& clean_path,
                     OutputFile* picture) {
  const MonoRecording recording = read_mono(clean_path);
  const Mono& clean = recording.samples;
  const int rate = recording.rate;
  Table table{
      "files",
      {{"name", "File"}, {"delay_ms", "Delay ms", 2}, {"stoi", "STOI", 3}, {"si_sdr_db", "SI-SDR dB", 1}}};
  std::vector<Mono> drawn;
  for (const std::string& path : paths) {
    const Mono samples = read_mono(path, rate).samples;
    const std::ptrdiff_t delay = find_delay(clean, samples, rate).strongest;
    Mono aligned = slice(samples, delay, clean.size());
    with_subject(clean_path, [&] {
      table.rows.push_back({path, 1000 * static_cast<double>(delay) / rate, stoi(clean, aligned, rate),
                            si_sdr(clean, aligned)});
    });
    if (picture != nullptr) {
      drawn.push_back(std::move(aligned));
    }
  }
  if (picture != nullptr) {
    std::vector<NamedSignal> signals;
    signals.reserve(paths.size() + 1);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      signals.push_back({paths[i], drawn[i]});
    }
    signals.push_back({"Clean speech", clean});
    picture->write(draw_spectrograms(picture->path(), signals, rate));
  }
  return table;
}

bool has_processing_option(const CommandLine& line) {
  return std::ranges::any_of(line.options(), [&line](const Option& option) {
    const bool concerns_element = option.is_property || option.name == "element" || option.name == "preset" ||
                                  option.name == "profile" || option.name == "reference";
    return concerns_element && line.given(option.name);
  });
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& words) override;

  std::string clean;
  std::string plot;
  bool early_reference = false;
  ProcessingOptions options;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line) : options(line), overwriting(line), report(line) {
  line.add({"clean", "FILE", "Score each FILE as it is against this clean speech"}, clean);
  line.add_handler(
      {"reference", alternatives(references),
       "Score against all the speech (the default), or NAME.early.wav, which is fair to dereverberation"},
      [this](const std::string& name) { early_reference = find_named(references, name, "reference").early; });
  line.add({"plot", "FILE", "Draw the spectrograms, as PNG or SVG"}, plot);
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& words) {
  constexpr std::size_t most_files_drawn = 8;
  const bool as_they_are = line.given("clean");
  if (as_they_are && has_processing_option(line)) {
    throw UsageError("--clean scores files as they are, so no element's option applies");
  }

  overwriting.protect(words);
  overwriting.protect({clean, options.profile_name()});
  const auto scenes = as_they_are ? std::vector<SceneFiles>{} : scenes_named(words, overwriting);
  if (!plot.empty() && (as_they_are ? words.size() > most_files_drawn : scenes.size() > 1)) {
    throw UsageError("--plot draws one scene, or up to 8 files");
  }
  OptionalOutput picture(checked_picture_name(plot), overwriting);
  OutputFile* target = picture ? &*picture : nullptr;
  report.add(as_they_are ? evaluate_files(words, clean, target)
                         : evaluate_scenes(scenes, options, early_reference, target));
  if (picture) {
    picture->commit();
  }
  report.print();
  return exit_code::success;
}

}  // namespace

const Command evaluate_command{
    .name = "evaluate",
    .arguments = "[OPTION...] SCENE... | --clean FILE FILE...",
    .summary = "Measure how much better speech has become",
    .description =
        "A SCENE is NAME.mix.wav with NAME.speech.wav beside it, as 'dualmic simulate'\n"
        "writes them. An element is run on the mixture, and its filters also on the speech\n"
        "and the noise apart, which shows what it does to each.\n"
        "\n"
        "With --clean, the first channel of any file is scored, after its delay is removed.",
    .example =
        "dualmic evaluate --reference early --plot cafe.png cafe.mix.wav\n"
        "dualmic evaluate --clean cafe.speech.wav cafe.mix.wav processed.flac",
    .fewest_arguments = 1,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
