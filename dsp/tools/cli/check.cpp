#include <cmath>
#include <cstdio>

#include "core/fast_math.h"
#include "settings/parameters.h"
#include "tools/analysis/channel_survey.h"
#include "tools/analysis/diagnosis.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/channel_choice.h"
#include "tools/cli/media/live_source.h"
#include "tools/cli/media/sound_file.h"

namespace dualmic::tool {
namespace {

using offline::ChannelSummary;
using offline::Diagnosis;
using Pair = std::array<int, 2>;

constexpr double live_seconds = 10;
constexpr double seconds_to_choose_pair = 10;

struct Findings {
  std::vector<ChannelSummary> channels;
  Pair pair;  // the same channel twice for mono
  Diagnosis diagnosis;
};

// With no `pair`, the opening sound is held back until it has shown which channels are microphones.
Findings examine(AudioStream& stream, std::optional<Pair> pair, double most_seconds) {
  const int channels = stream.channels();
  offline::ChannelSurvey survey(channels);
  offline::Examination examination(stream.rate());
  std::vector<float> held;
  const auto examine_held = [&](Pair chosen) {
    std::vector<float> two;
    pick_channels(held, channels, chosen, held.size(), two);
    examination.add(two);
    held.clear();
  };
  const auto choose = [&] { return recommended_pair(survey.summaries()).value_or(Pair{0, 1}); };

  const double expected = stream.expected_seconds();
  Progress progress("Checking");
  for (double frames_left = std::ceil(most_seconds * stream.rate()); frames_left > 0;) {
    auto block = stream.next();
    if (block.empty()) {
      break;
    }
    block = block.first(
        static_cast<std::size_t>(std::min(frames_left * channels, static_cast<double>(block.size()))));
    frames_left -= static_cast<double>(block.size()) / channels;
    survey.add(block);
    held.insert(held.end(), block.begin(), block.end());
    if (!pair && static_cast<double>(held.size()) > seconds_to_choose_pair * stream.rate() * channels) {
      pair = choose();
    }
    if (pair || std::ranges::all_of(held, [](float sample) { return sample == 0; })) {
      examine_held(pair.value_or(Pair{0, 1}));
    }
    progress.update(stream.seconds_read() / (expected > 0 ? std::min(expected, most_seconds) : most_seconds));
  }
  const Pair chosen = pair ? *pair : choose();
  examine_held(chosen);
  Findings findings{survey.summaries(), chosen, examination.diagnosis()};
  if (channels == 1) {
    std::erase_if(findings.diagnosis.findings, [](const offline::Finding& finding) {
      return finding.fault.kind == faults::FaultKind::duplicated;
    });
  }
  return findings;
}

std::string kind_in_words(const ChannelSummary& channel) {
  if (channel.kind == ChannelSummary::Kind::copy) {
    return formatted("a copy of %d", channel.original);
  }
  return channel.kind == ChannelSummary::Kind::silent ? "silent" : "microphone";
}

Table channel_table(std::span<const ChannelSummary> channels) {
  Table table{"channels",
              {{"channel", "Channel"},
               {"level_db", "Level (dBFS)", 1},
               {"peak_db", "Peak (dBFS)", 1},
               {"offset", "DC", 4},
               {"kind", "What it is"}}};
  for (const ChannelSummary& channel : channels) {
    table.rows.push_back({static_cast<double>(table.rows.size()), channel.level_db,
                          db_from_power(channel.peak * channel.peak), channel.offset,
                          kind_in_words(channel)});
  }
  return table;
}

Table fault_table(const Diagnosis& diagnosis, Pair pair) {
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
    add_throughout("silent", "There is no sound. Likely cause: a muted input, or the wrong device or track");
  }
  if (diagnosis.rejected_samples) {
    add_throughout("invalid",
                   "Some samples are not numbers, or absurdly large: check what made the recording");
  }
  for (auto [fault, start, seconds] : diagnosis.findings) {
    fault.channel = fault.channel == faults::both_channels ? fault.channel : pair.at(fault.channel);
    const double channel = fault.channel == faults::both_channels ? NAN : static_cast<double>(fault.channel);
    table.rows.push_back({fault.name(), channel, start, seconds, fault.text()});
  }
  return table;
}

std::string level_in_words(double db, Pair pair) {
  if (!std::isfinite(db)) {
    return "unknown";
  }
  return std::abs(db) < 1 ? "the same in both channels, within 1 dB"
                          : formatted("%.1f dB louder in channel %d", std::abs(db), pair[db > 0 ? 1 : 0]);
}

std::string delay_in_words(std::optional<double> delay, Pair pair) {
  if (!delay) {
    return "unknown, because the channels have too little in common";
  }
  const double centimetres = 100 * std::abs(*delay) * speed_of_sound;
  return centimetres < 0.25 ? "none: the talker is as far from one microphone as from the other"
                            : formatted("channel %d hears the talker %.3f ms sooner (%.1f cm of path)",
                                        pair[*delay > 0 ? 0 : 1], 1000 * std::abs(*delay), centimetres);
}

void add_comparison(Report& report, const Diagnosis& diagnosis, Pair pair) {
  report.add({"level_difference_db", "", 1}, diagnosis.level_difference_db);
  report.add({"level", "Talker's level"}, level_in_words(diagnosis.level_difference_db, pair));
  report.add({"delay_ms", "", 3}, 1000 * diagnosis.delay.value_or(NAN));
  report.add({"delay", "Delay"}, delay_in_words(diagnosis.delay, pair));
  report.add({"polarity", "Polarity"}, diagnosis.inverted ? "opposite"
                                       : diagnosis.delay  ? "the same"
                                                          : "unknown");
  report.add({"spacing_m", "", 3}, diagnosis.spacing.value_or(NAN));
  report.add({"spacing", "Spacing"}, diagnosis.spacing ? formatted("about %.1f cm", 100 * *diagnosis.spacing)
                                                       : "unknown; it shows in a room's noise and echo");
}

void add_advice(Report& report, const Diagnosis& diagnosis, Pair pair, int track) {
  std::string element = method_name(diagnosis.method);
  std::string command = "dualmic enhance" + (track > 0 ? formatted(" --track %d", track) : "");
  const std::string channels = ChannelChoice(pair).as_property();
  command += channels.empty() ? "" : formatted(" --channels %d,%d", pair[0], pair[1]);
  command += diagnosis.method == Method::mvdr ? "" : " --element " + element;
  element += channels;
  for (const std::string& property : diagnosis.properties) {
    element += " " + property;
    command += " --" + property;
  }
  report.add({"element", "Element"}, element);
  report.add({"command", "Command"}, command + " IN OUT");
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& paths) override;

  std::string source;
  double seconds = INFINITY;
  ChannelChoice choice;
  int track = 0;
  Report report;
};

Invocation::Invocation(CommandLine& line) : report(line) {
  add_source_option(line, source);
  line.add(
      {"seconds", "SECONDS", formatted("How much to listen to (default: a whole file, or %g)", live_seconds)},
      seconds, {0.1, 86400});
  choice.add_option(line);
  add_track_option(line, track);
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& paths) {
  const bool live = !source.empty();
  if (live == !paths.empty()) {
    throw UsageError("give either a file or --source");
  }

  const auto stream = live ? open_live_source(source, choice.channels_needed())
                           : std::make_unique<SoundFile>(paths[0], track);
  const bool mono = stream->channels() == 1 && !choice.chosen();
  std::optional<Pair> given;
  if (mono || choice.chosen() || stream->channels() == 2) {
    given = mono ? Pair{0, 0} : choice.among(stream->channels(), stream->name());
  }
  if (live) {
    seconds = line.given("seconds") ? seconds : live_seconds;
    std::fprintf(stderr, "Talk as you would in use, with pauses, for %g seconds.\n", seconds);
  }
  const auto [channels, pair, diagnosis] = examine(*stream, given, seconds);

  const Table faults = fault_table(diagnosis, pair);
  report.add({"rate", "Sample rate (Hz)"}, static_cast<double>(stream->rate()));
  report.add({"seconds", "Length (s)", 1}, diagnosis.seconds);
  report.add(channel_table(channels));
  if (!mono) {
    report.add({"pair", "Pair"}, formatted("%d,%d", pair[0], pair[1]));
  }
  if (!mono && !diagnosis.silent) {
    add_comparison(report, diagnosis, pair);
  }
  report.add(faults);
  const char* healthy = mono ? "one microphone" : "two healthy microphones";
  report.add({"verdict", "Verdict"}, faults.rows.empty() ? healthy : "faulty");
  add_advice(report, mono ? Diagnosis{} : diagnosis, pair, track);
  report.print();
  return faults.rows.empty() ? exit_code::success : exit_code::faulty_device;
}

}  // namespace

const Command check_command{
    .name = "check",
    .arguments = "[OPTION...] FILE | --source ELEMENT",
    .summary = "Say what the channels are, and which element and settings suit them",
    .description =
        "It says whether each channel is a microphone, silent or a copy, and recommends a\n"
        "pair. From some seconds of speech it finds their spacing, delay, level\n"
        "difference and polarity, and faults such as a dead channel, DC or clipping. The\n"
        "exit status is 3 if there is a fault.",
    .example =
        "dualmic check video.mp4\n"
        "dualmic check --source 'alsasrc device=hw:1'",
    .fewest_arguments = 0,
    .most_arguments = 1,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
