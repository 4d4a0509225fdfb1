#include <algorithm>

#include "tools/analysis/sparse_response.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/media/audio_file.h"
#include "tools/cli/plot/plot.h"

namespace dualmic::tool {
namespace {

using namespace offline;

// More adds nothing: the clocks' drift is not known well enough to line it up.
constexpr std::size_t seconds_used = 90;

std::vector<LineChart> charts_of(const Stereo& response) {
  std::vector<LineChart> charts;
  for (const int channel : {0, 1}) {
    Series taps;
    for (std::size_t i = 0; i < response.frames(); ++i) {
      taps.x.push_back(1000 * static_cast<double>(i) / response.rate);
      taps.y.push_back(response.at(i, channel));
    }
    charts.push_back({"Channel " + std::to_string(channel), "Time (ms)", "Response", {taps}});
  }
  return charts;
}

Table channel_table(const ResponseEstimate& estimate) {
  Table table{"channels",
              {{"channel", "Channel"},
               {"taps_used", "Taps used"},
               {"explained_percent", "Recording explained (%)", 1}}};
  for (const int channel : {0, 1}) {
    const auto used =
        std::ranges::count_if(estimate.response.channel(channel), [](float tap) { return tap != 0; });
    table.rows.push_back({1.0 * channel, static_cast<double>(used), 100 * estimate.explained[channel]});
  }
  return table;
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& paths) override;

  std::string output;
  std::string plot;
  int taps = 5120;
  double sparsity = 0.15;
  ChannelChoice pair;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line) : overwriting(line), report(line) {
  line.add({"output", "FILE", "The two-channel response to write, as WAV", 'o'}, output);
  line.add({"taps", "NUMBER", "Length of the response, in samples of RECORDING"}, taps, {16, 32768});
  line.add({"sparsity", "LAMBDA", "Higher keeps fewer taps; 0 is plain least squares"}, sparsity, {0, 0.9});
  line.add({"plot", "FILE", "Draw the response, as PNG or SVG"}, plot);
  pair.add_option(line);
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& paths) {
  line.require("output");

  overwriting.protect(paths);
  OutputFile file(output, overwriting);
  OptionalOutput picture(checked_picture_name(plot), overwriting);
  PieceReader device(paths[1], pair, 0);
  const std::size_t frames = seconds_used * device.rate();
  const Stereo recording{device.rate(), device.next(frames)};
  const Mono reference = PieceReader(paths[0], std::nullopt, recording.rate).next(frames);
  const ResponseEstimate estimate = with_subject(paths[0] + " and " + paths[1], [&] {
    Progress progress("Fitting");
    return estimate_response(reference, recording, taps, sparsity,
                             [&](double done) { progress.update(done); });
  });
  write_wav(file, estimate.response);
  if (picture) {
    picture->write(draw_line_charts(plot, charts_of(estimate.response)));
    picture->commit();
  }
  file.commit();

  report.add({"offset_seconds", "Recording is later by (s)", 4},
             static_cast<double>(estimate.offset) / recording.rate);
  report.add({"clock_drift_ppm", "Its clock is faster by (ppm)", 1}, 1e6 * estimate.clock_drift);
  report.add(channel_table(estimate));
  report.print();
  return exit_code::success;
}

}  // namespace

const Command estimate_air_command{
    .name = "estimate-air",
    .arguments = "[OPTION...] -o FILE REFERENCE RECORDING",
    .summary = "Estimate the acoustic impulse responses from a talker to a device",
    .description =
        "REFERENCE is clean speech from a microphone at the talker's mouth, or what a\n"
        "loudspeaker played. RECORDING is the same sound at the device's two microphones.\n"
        "They may differ in sample rate and clock, and start up to 20 s apart. The first\n"
        "90 s of each are used. The result is a sparse response for\n"
        "'dualmic simulate --response'.",
    .example = "dualmic estimate-air -o kitchen.wav --plot kitchen.png headset.wav phone.wav",
    .fewest_arguments = 2,
    .most_arguments = 2,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
