#include <glib.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "tools/cli/command.h"
#include "tools/cli/container/remuxer.h"
#include "tools/cli/frame/processing_options.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/enhancing_filter.h"

namespace dualmic::tool {
namespace {

namespace fs = std::filesystem;

struct Job {
  std::string input, output;
};

// What all the files have in common.
struct Plan {
  explicit Plan(CommandLine& line) : overwriting(line) {}

  Overwriting overwriting;
  Enhancement enhancement{};
  int track = 0;
  bool allow_loss = false;
};

// `advance` is told each further share of the file that is done.
void enhance_file(const Job& job, const Plan& plan, const std::function<void(double)>& advance) {
  OutputFile output(job.output, plan.overwriting);
  AudioStream sound = AudioStream::from_file(job.input, plan.track, enhancing_filter(plan.enhancement));
  Remuxer remuxer(job.input, output, {plan.track, sound.rate(), sound.channels(), plan.allow_loss});
  const double samples = sound.expected_seconds() * sound.rate() * sound.channels();
  for (auto block = sound.next(); !block.empty(); block = sound.next()) {
    remuxer.write(block);
    advance(samples > 0 ? static_cast<double>(block.size()) / samples : 0);
  }
  remuxer.finish();
  output.commit();
}

// A file that fails is reported, and the others go on. Returns whether all succeeded.
bool enhance_files(const std::vector<Job>& jobs, const Plan& plan, std::size_t threads) {
  Progress progress("Enhancing");
  std::mutex progress_mutex;
  double files_done = 0;
  const auto advance = [&](double share) {
    const std::lock_guard lock(progress_mutex);
    files_done += share;
    progress.update(files_done / static_cast<double>(jobs.size()));
  };

  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto work = [&] {
    for (std::size_t index = next++; index < jobs.size(); index = next++) {
      try {
        enhance_file(jobs[index], plan, advance);
      } catch (const std::exception& error) {
        tell(error.what());
        failed = true;
      }
    }
  };
  std::vector<std::jthread> workers(std::min(threads, jobs.size()));
  for (std::jthread& worker : workers) {
    worker = std::jthread(work);
  }
  workers.clear();
  return !failed;
}

std::vector<Job> jobs_into(const std::string& folder, const std::vector<std::string>& inputs) {
  std::vector<Job> jobs;
  std::map<std::string, std::string> input_of;
  for (const std::string& input : inputs) {
    const std::string output = fs::path(folder) / fs::path(input).filename();
    if (!input_of.emplace(output, input).second) {
      throw UsageError(formatted("%s and %s would both become %s", input_of[output].c_str(), input.c_str(),
                                 output.c_str()));
    }
    jobs.push_back({input, output});
  }
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw Error(folder + ": the folder cannot be made: " + error.message());
  }
  return jobs;
}

int run(CommandLine& line) {
  const ProcessingOptions options(line);
  Plan plan(line);
  ChannelPair pair;
  pair.add_option(line);
  add_track_option(line, plan.track);
  bool stereo = false;
  line.add_flag("stereo", "Write two channels: the same twice, or front and rear with --look both", stereo);
  line.add_flag("allow-loss", "Leave out tracks that the type of OUT cannot hold", plan.allow_loss);
  std::string folder;
  line.add({"into", "FOLDER", "Enhance each IN to a file of the same name there"}, folder);
  auto threads = static_cast<int>(g_get_num_processors());
  line.add_handler({"jobs", "COUNT", "Files at a time (default: one for each core)", 'j'},
                   [&](const std::string& text) {
                     threads = parse_integer(text, {1, 1024});
                   });
  std::vector<std::string> inputs = line.parse(1, CommandLine::any_number);
  plan.enhancement = {options.settings(), options.profile_name(), pair, stereo ? 2 : 1};
  options.profile();  // a bad profile is reported once, not for each file

  std::vector<Job> jobs;
  if (line.given("into")) {
    jobs = jobs_into(folder, inputs);
  } else if (inputs.size() == 2) {
    jobs = {{inputs[0], inputs[1]}};
    inputs.pop_back();
  } else {
    throw UsageError("it takes IN and OUT, or any number of files with --into FOLDER");
  }
  plan.overwriting.protect(inputs);
  plan.overwriting.protect({options.profile_name()});
  return enhance_files(jobs, plan, threads) ? exit_code::success : exit_code::failure;
}

}  // namespace

const Command enhance_command{
    .name = "enhance",
    .arguments = "[OPTION...] IN OUT | --into FOLDER IN...",
    .summary = "Remove the noise from the speech in an audio or video file",
    .description =
        "The sound of IN must be two microphones; that of OUT is mono. The ending of OUT\n"
        "gives its type. The picture is copied as it is and stays in sync, and other\n"
        "tracks, tags, chapters and the rotation are kept.",
    .example =
        "dualmic enhance noisy.mp4 clean.mp4\n"
        "dualmic enhance --element backtoback-spatialfilter --look rear in.mkv out.mkv\n"
        "dualmic enhance --channels 0,3 --max-attenuation 15 --into clean *.wav",
    .run = run,
};

}  // namespace dualmic::tool
