#include <unistd.h>

#include <cstdio>

#include "core/fast_math.h"
#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "tools/analysis/calibration.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/processing_options.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "tools/cli/media/live_source.h"
#include "tools/cli/plot/plot.h"

namespace dualmic::tool {
namespace {

// Where the takes come from.
struct Takes {
  std::string source;
  int count = 3;
  double seconds = 10;
  ChannelChoice pair;
};

// The talker in front of the device, or the one behind it.
struct Side {
  const char* instruction;
  int reference;
  std::vector<std::string> files;
  int live_takes;
};

// Returns false at the end of the input, when there is nobody to wait for.
bool wait_for_enter() {
  int letter = 0;
  while (letter != '\n' && letter != EOF) {
    letter = std::getchar();
  }
  return letter != EOF;
}

void add_live_take(offline::Calibration& calibration, const Takes& takes, const Side& side, int number) {
  for (;;) {
    std::fprintf(stderr, "Take %d of %d. %s\nPress Enter, then talk for %g seconds. ", number,
                 side.live_takes, number == 1 ? side.instruction : "Shift a little, as you would in use.",
                 takes.seconds);
    const bool attended = wait_for_enter() && isatty(STDIN_FILENO) != 0;
    std::fputs(attended ? "" : "\n", stderr);
    const auto stream = open_live_source(takes.source, takes.pair.channels_needed());
    const offline::Stereo take = record(*stream, takes.pair, takes.seconds);
    try {
      calibration.add_take(take, formatted("take %d", number), side.reference);
      return;
    } catch (const Error& error) {
      if (!attended) {
        throw;
      }
      tell(formatted("%s; try again", error.what()));
    }
  }
}

RtfPrior train(const Takes& takes, const Side& side) {
  if (side.files.empty() && side.live_takes == 0) {
    return {};
  }
  offline::Calibration calibration;
  for (const std::string& path : side.files) {
    calibration.add_take(read_stereo(path, takes.pair), path, side.reference);
  }
  for (int number = 1; number <= side.live_takes; ++number) {
    add_live_take(calibration, takes, side, number);
  }
  return calibration.prior();
}

std::vector<LineChart> charts_of(const Profile& profile) {
  const char* hz = "Frequency (Hz)";
  std::vector<LineChart> charts{{"Level of the talker at the other microphone", hz, "dB"},
                                {"Phase at the other microphone", hz, "degrees"},
                                {"Spread round the mean", hz, "dB"}};
  const auto add = [&](LineChart& chart, std::string label, const RtfPrior& prior, auto value) {
    Series& series = chart.series.emplace_back(Series{std::move(label)});
    for (const RtfStatistics& bin : prior) {
      series.x.push_back(bin.hz);
      series.y.push_back(value(bin));
    }
  };
  for (const RtfPrior* prior : {&profile.talker, &profile.rear_talker}) {
    if (prior->empty()) {
      continue;
    }
    const std::string who = prior == &profile.talker ? "talker" : "rear talker";
    add(charts[0], who, *prior, [](auto& bin) { return db_from_power(std::norm(bin.mean)); });
    add(charts[1], who, *prior, [](auto& bin) { return std::arg(bin.mean) / radians(1); });
    add(charts[2], who + ", between takes", *prior,
        [](auto& bin) { return db_from_power(bin.between.trace()); });
    add(charts[2], who + ", within a take", *prior,
        [](auto& bin) { return db_from_power(bin.within.trace()); });
  }
  return charts;
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& front_files) override;

  std::string path;
  Method method = Method::mvdr;
  std::vector<std::string> rear_files;
  int primary = 0;
  Takes takes;
  int rear_count = 0;
  std::string plot_path;
  Profile profile;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line) : overwriting(line), report(line) {
  line.add({"output", "FILE", "The profile to write", 'o'}, path);
  add_element_option(line, method);
  line.add({"rear", "TAKE", "A take from behind a back-to-back device; may be repeated"}, rear_files);
  line.add({"primary-channel", "0|1", "As it will be set on the element"}, primary, {0, 1});
  takes.pair.add_option(line);
  add_source_option(line, takes.source);
  line.add({"takes", "COUNT", "How many takes to record"}, takes.count, {1, 100});
  line.add({"rear-takes", "COUNT", "How many to record from behind a back-to-back device"}, rear_count,
           {0, 100});
  line.add({"seconds", "SECONDS", "Length of each recorded take"}, takes.seconds, {1, 600});
  line.add({"plot", "FILE", "Draw the prior, as .png or .svg"}, plot_path);
  line.add({"description", "TEXT", "A note to keep in the profile"}, profile.description);
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& front_files) {
  line.require("output");
  const bool live = !takes.source.empty();
  if (live == !front_files.empty()) {
    throw UsageError("give either files of takes or --source");
  }
  if (rear_count > 0) {
    line.require("source");
  }
  if (method != Method::back_to_back && (rear_count > 0 || !rear_files.empty())) {
    throw UsageError(formatted("takes from behind are for --element %s", method_name(Method::back_to_back)));
  }

  overwriting.protect(front_files);
  overwriting.protect(rear_files);
  OutputFile file(path, overwriting);
  OptionalOutput plot(checked_picture_name(plot_path), overwriting);
  profile.talker = train(takes, {"In a quiet room, place the device as it will be used.", primary,
                                 front_files, live ? takes.count : 0});
  profile.rear_talker = train(takes, {"Now go behind the device.", 1 - primary, rear_files, rear_count});
  file.write(profile_text(profile));
  if (plot) {
    plot->write(draw_line_charts(plot_path, charts_of(profile)));
    plot->commit();
  }
  file.commit();

  // With no folder in it, the name might be taken for a built-in profile's.
  const std::string place = path.contains('/') ? path : "./" + path;
  report.add({"element", "Use it with"},
             formatted("%s profile=%s%s%s", method_name(method), shell_word(place).c_str(),
                       takes.pair.as_property().c_str(), primary == 1 ? " primary-channel=1" : ""));
  report.print();
  return exit_code::success;
}

}  // namespace

const Command calibrate_command{
    .name = "calibrate",
    .arguments = "[OPTION...] -o FILE [TAKE...]",
    .summary = "Make a profile of a device from clean speech",
    .description =
        "A take is one person talking in a quiet room, with the device placed as it will\n"
        "be used. Ten seconds are enough; more takes, people and rooms make the profile\n"
        "more tolerant. With --source, the takes are recorded after a prompt.",
    .example =
        "dualmic calibrate -o phone.profile anna.wav ben.flac\n"
        "dualmic calibrate -o laptop.profile --source pulsesrc --plot laptop.png",
    .fewest_arguments = 0,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
