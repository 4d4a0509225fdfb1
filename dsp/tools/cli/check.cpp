#include <cmath>
#include <cstdio>

#include "core/fast_math.h"
#include "settings/parameters.h"
#include "tools/analysis/diagnosis.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_stream.h"
#include "tools/cli/media/channel_pair.h"

namespace dualmic::tool {
namespace {

using faults::Diagnosis;
using Pair = std::array<int, 2>;

constexpr double live_seconds = 10;

Diagnosis examine(AudioStream& stream, Pair pair, double most_seconds) {
  faults::Examination examination(stream.rate());
  const double expected = stream.expected_seconds();
  const double seconds = expected > 0 ? std::min(expected, most_seconds) : most_seconds;
  Progress progress("Checking");
  std::vector<float> two;
  for (double frames_left = most_seconds * stream.rate(); frames_left > 0;) {
    const auto block = stream.next();
    if (block.empty()) {
      break;
    }
    two.clear();
    const std::size_t frames = block.size() / stream.channels();
    pick_channels(block, stream.channels(), pair,
                  std::ceil(std::min(frames_left, static_cast<double>(frames))), two);
    frames_left -= static_cast<double>(frames);
    examination.add(two);
    progress.update(stream.seconds_read() / seconds);
  }
  return examination.diagnosis();
}

Table channel_table(const Diagnosis& diagnosis) {
  Table table{"channels",
              {{"channel", "Channel"},
               {"level_db", "Level (dBFS)", 1},
               {"peak_db", "Peak (dBFS)", 1},
               {"offset", "DC", 4}}};
  for (const faults::ChannelSummary& channel : diagnosis.channels) {
    table.rows.push_back({static_cast<double>(table.rows.size()), channel.level_db,
                          db_from_power(channel.peak * channel.peak), channel.offset});
  }
  return table;
}

Table fault_table(const Diagnosis& diagnosis) {
  Table table{"faults",
              {{"name", ""},
               {"channel", ""},
               {"start", "From (s)", 1},
               {"seconds", "For (s)", 1},
               {"text", "Fault"}}};
  const auto add_throughout = [&](const char* name, const char* text) {
    table.rows.push_back({name, NAN, 0.0, diagnosis.seconds, text});
  };
  if (diagnosis.silent) {
    add_throughout("silent", "Both channels are silent: unmute the device, or record from another");
  }
  if (diagnosis.rejected_samples) {
    add_throughout("invalid",
                   "Some samples are not numbers, or absurdly large: check what made the recording");
  }
  for (const auto& [fault, start, seconds] : diagnosis.findings) {
    const double channel = fault.channel == faults::both_channels ? NAN : static_cast<double>(fault.channel);
    table.rows.push_back({fault.name(), channel, start, seconds, fault.text()});
  }
  return table;
}

std::string level_in_words(double db) {
  if (!std::isfinite(db)) {
    return "unknown";
  }
  return std::abs(db) < 1 ? "the same in both channels, within 1 dB"
                          : formatted("%.1f dB louder in channel %d", std::abs(db), db > 0 ? 1 : 0);
}

std::string delay_in_words(std::optional<double> delay) {
  if (!delay) {
    return "unknown, because the channels have too little in common";
  }
  const double centimetres = 100 * std::abs(*delay) * speed_of_sound;
  return centimetres < 0.25 ? "none: the talker is as far from one microphone as from the other"
                            : formatted("channel %d hears the talker %.3f ms sooner (%.1f cm of path)",
                                        *delay > 0 ? 0 : 1, 1000 * std::abs(*delay), centimetres);
}

void add_comparison(Report& report, const Diagnosis& diagnosis) {
  report.add({"level_difference_db", "", 1}, diagnosis.level_difference_db);
  report.add({"level", "Talker's level"}, level_in_words(diagnosis.level_difference_db));
  report.add({"delay_ms", "", 3}, 1000 * diagnosis.delay.value_or(NAN));
  report.add({"delay", "Delay"}, delay_in_words(diagnosis.delay));
  report.add({"polarity", "Polarity"}, diagnosis.inverted ? "opposite"
                                       : diagnosis.delay  ? "the same"
                                                          : "unknown");
  report.add({"spacing_m", "", 3}, diagnosis.spacing.value_or(NAN));
  report.add({"spacing", "Spacing"}, diagnosis.spacing ? formatted("about %.1f cm", 100 * *diagnosis.spacing)
                                                       : "unknown; it shows in a room's noise and echo");
}

void add_advice(Report& report, const Diagnosis& diagnosis, const std::string& selection) {
  std::string element = method_name(diagnosis.method);
  std::string command =
      "dualmic enhance" + selection + (diagnosis.method == Method::mvdr ? "" : " --element " + element);
  for (const std::string& property : diagnosis.properties) {
    element += " " + property;
    command += " --" + property;
  }
  report.add({"element", "Element"}, element);
  report.add({"command", "Command"}, command + " IN OUT");
}

int run(CommandLine& line) {
  std::string source;
  add_source_option(line, source);
  double seconds = INFINITY;
  line.add(
      {"seconds", "SECONDS", formatted("How much to listen to (default: a whole file, or %g)", live_seconds)},
      seconds, {0.1, 86400});
  ChannelPair choice;
  choice.add_option(line);
  int track = 0;
  add_track_option(line, track);
  Report report(line);
  const auto paths = line.parse(0, 1);
  const bool live = !source.empty();
  if (live == !paths.empty()) {
    throw UsageError("give either a file or --source");
  }

  AudioStream stream = live ? AudioStream::from_source(source) : AudioStream::from_file(paths[0], track);
  const Pair pair = choice.among(stream.channels(), stream.name());
  if (live) {
    seconds = line.given("seconds") ? seconds : live_seconds;
    std::fprintf(stderr, "Talk as you would in use, with pauses, for %g seconds.\n", seconds);
  }
  const Diagnosis diagnosis = examine(stream, pair, seconds);

  const Table faults = fault_table(diagnosis);
  report.add({"rate", "Sample rate (Hz)"}, static_cast<double>(stream.rate()));
  report.add({"seconds", "Length (s)", 1}, diagnosis.seconds);
  if (!diagnosis.silent) {
    add_comparison(report, diagnosis);
  }
  report.add(channel_table(diagnosis));
  report.add(faults);
  report.add({"verdict", "Verdict"}, faults.rows.empty() ? "two healthy microphones" : "faulty");
  add_advice(report, diagnosis,
             (track > 0 ? formatted(" --track %d", track) : "") +
                 (choice.chosen() ? formatted(" --channels %d,%d", pair[0], pair[1]) : ""));
  report.print();
  return faults.rows.empty() ? exit_code::success : exit_code::faulty_device;
}

}  // namespace

const Command check_command{
    .name = "check",
    .arguments = "[OPTION...] FILE | --source ELEMENT",
    .summary = "Say what the two channels are, and which element and settings suit them",
    .description =
        "It needs some seconds of speech, and finds the spacing, the delay, the level\n"
        "difference and the polarity, and faults such as a dead or duplicated channel,\n"
        "DC or clipping. The exit status is 3 if there is a fault. After --channels, the\n"
        "report calls the chosen ones 0 and 1.",
    .example =
        "dualmic check video.mp4\n"
        "dualmic check --source 'alsasrc device=hw:1'",
    .run = run,
};

}  // namespace dualmic::tool
