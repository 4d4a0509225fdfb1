#include <glib.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "engine/warnings.h"
#include "settings/parameters.h"
#include "tools/cli/command.h"
#include "tools/cli/container/remuxer.h"
#include "tools/cli/frame/output_file.h"
#include "tools/cli/frame/processing_options.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/channel_choice.h"
#include "tools/cli/media/sound_file.h"

namespace dualmic::tool {
namespace {

namespace fs = std::filesystem;

struct FilePair {
  std::string input, output;
  bool from_folder = false;
};

// What all the files have in common.
struct Plan {
  explicit Plan(CommandLine& line) : overwriting(line) {}

  Overwriting overwriting;
  Settings settings{};
  Profile profile;
  ChannelChoice pair;
  bool stereo = false;
  int track = 0;
  bool allow_loss = false;
};

// `advance` is told each further share of the file that is done.
void enhance_file(const FilePair& job, const Plan& plan, const std::function<void(double)>& advance) {
  SoundFile sound(job.input, plan.track);
  OptionalOutput output(job.output == standard_stream ? "" : job.output, plan.overwriting);
  // --channels reaches further than input-channels does.
  std::optional<std::array<int, 2>> pair;
  Settings settings = plan.settings;
  if (plan.pair.chosen()) {
    pair = plan.pair.among(sound.channels(), job.input);
    set_parameter(settings, "input-channels", "0,1");
  }
  Enhancer enhancer(settings, plan.profile, sound.rate());
  with_subject(job.input, [&] { enhancer.set_input_channels(pair ? 2 : sound.channels()); });

  const int channels = plan.stereo || enhancer.settings().stereo_image ? 2 : 1;
  Remuxer remuxer(sound.decoder(),
                  {job.output, output ? av::url_of(output->temporary_path()) : "pipe:1",
                   FileType::of(output ? job.output : "piped.wav"), channels, plan.allow_loss});
  Warnings warnings(pair);
  std::vector<float> picked;
  std::vector<float> enhanced;
  const auto write = [&](std::size_t frames) {
    remuxer.write({enhanced.data(), frames * channels});
    while (const auto warning = warnings.next(enhancer)) {
      tell(job.input + ": " + *warning);
    }
  };
  for (auto block = sound.next(); !block.empty(); block = sound.next()) {
    const std::size_t frames = block.size() / sound.channels();
    if (pair) {
      picked.clear();
      pick_channels(block, sound.channels(), *pair, frames, picked);
    }
    enhanced.resize(frames * channels);
    write(enhancer.process(pair ? picked.data() : block.data(), frames, enhanced.data(), channels));
    advance(sound.expected_seconds() > 0
                ? static_cast<double>(frames) / sound.rate() / sound.expected_seconds()
                : 0);
  }
  enhanced.resize(enhancer.held() * channels);
  write(enhancer.drain(enhanced.data(), channels));
  remuxer.finish();
  if (output) {
    output->commit();
  }
}

// A folder's copy is to be whole, so a clip without sound is taken along as it is.
void enhance_or_copy(const FilePair& job, const Plan& plan, const std::function<void(double)>& advance) {
  if (!job.from_folder) {
    enhance_file(job, plan, advance);
    return;
  }
  fs::create_directories(fs::path(job.output).parent_path());
  try {
    enhance_file(job, plan, advance);
  } catch (const NoSound&) {
    OutputFile copy(job.output, plan.overwriting);
    fs::copy_file(job.input, copy.temporary_path(), fs::copy_options::overwrite_existing);
    copy.commit();
    advance(1);
  }
  fs::last_write_time(job.output, fs::last_write_time(job.input));
}

// A file that fails is reported, and the others go on. Returns whether all succeeded.
bool enhance_files(const std::vector<FilePair>& jobs, const Plan& plan, std::size_t threads) {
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
        enhance_or_copy(jobs[index], plan, advance);
      } catch (const std::bad_alloc&) {
        tell(jobs[index].input + ": out of memory");
        failed = true;
      } catch (const std::exception& error) {
        tell(error.what());
        failed = true;
      }
    }
  };
  std::vector<std::jthread> workers;
  try {
    while (workers.size() + 1 < std::min(threads, jobs.size())) {
      workers.emplace_back(work);
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // There is no room for more threads, so fewer do the work.
  }
  work();
  workers.clear();
  return !failed;
}

// Hidden files, and the results of an earlier run into the same folder, are no recordings.
void add_tree(const fs::path& root, const fs::path& folder, std::vector<FilePair>& jobs) {
  std::size_t others = 0;
  for (auto entry = fs::recursive_directory_iterator(root); entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (std::error_code absent;
        path.filename().string().starts_with('.') || fs::equivalent(path, folder, absent)) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory() && access(path.c_str(), R_OK | X_OK) != 0) {
      entry.disable_recursion_pending();
      jobs.push_back({path, folder / path.lexically_relative(root)});  // to fail in its turn
    } else if (entry->is_regular_file() && FileType::is_known(path)) {
      jobs.push_back({path, folder / path.lexically_relative(root), true});
    } else if (!entry->is_directory() || entry->is_symlink()) {
      ++others;
    }
  }
  if (others > 0) {
    tell(formatted("%s: left out %zu that have no ending of a type that can be written", root.c_str(),
                   others));
  }
}

std::vector<FilePair> jobs_into(const std::string& folder, const std::vector<std::string>& inputs) {
  std::vector<FilePair> jobs;
  for (const std::string& input : inputs) {
    if (std::error_code absent; fs::is_directory(input, absent)) {
      add_tree(input, folder, jobs);
    } else {
      jobs.push_back({input, fs::path(folder) / fs::path(input).filename()});
    }
  }
  std::map<std::string, std::string> input_of;
  for (const FilePair& job : jobs) {
    if (!input_of.emplace(job.output, job.input).second) {
      throw UsageError(formatted("%s and %s would both become %s", input_of[job.output].c_str(),
                                 job.input.c_str(), job.output.c_str()));
    }
  }
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw Error(folder + ": the folder cannot be made: " + error.message());
  }
  return jobs;
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& inputs) override;

  ProcessingOptions options;
  Plan plan;
  std::string folder;
  int threads = static_cast<int>(g_get_num_processors());
};

Invocation::Invocation(CommandLine& line) : options(line), plan(line) {
  plan.pair.add_option(line);
  add_track_option(line, plan.track);
  line.add_flag("stereo", "Write two channels: the same twice, or front and rear with --look both",
                plan.stereo);
  line.add_flag("allow-loss", "Leave out what the type of OUT cannot hold, such as a track or the rotation",
                plan.allow_loss);
  line.add({"into", "FOLDER", "Enhance each IN, or all that a folder IN holds, to the same name there"},
           folder);
  line.add_handler({"jobs", "COUNT", "Files at a time (default: one for each core)", 'j'},
                   [&](const std::string& text) { threads = parse_integer(text, {1, 1024}); });
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& inputs) {
  if (line.given("channels") && line.given("input-channels")) {
    throw UsageError("--channels and --input-channels both pick the microphones; give one");
  }
  plan.settings = options.settings();
  plan.profile = options.profile();

  std::vector<FilePair> jobs;
  if (line.given("into")) {
    if (std::ranges::contains(inputs, standard_stream)) {
      throw UsageError("the standard input has no name to go by in a folder; give IN and OUT");
    }
    jobs = jobs_into(folder, inputs);
  } else if (inputs.size() == 2 && !inputs[1].empty()) {
    if (inputs[1] == standard_stream && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("the standard output is a terminal; pipe it on, or name a file");
    }
    if (inputs[0] == standard_stream) {
      finish_on_interruption();
    }
    jobs = {{inputs[0], inputs[1]}};
  } else {
    throw UsageError("it takes IN and OUT, or any number of files with --into FOLDER");
  }
  for (const FilePair& job : jobs) {
    plan.overwriting.protect({job.input});
  }
  plan.overwriting.protect({options.profile_name()});
  return enhance_files(jobs, plan, threads) ? exit_code::success : exit_code::failure;
}

}  // namespace

const Command enhance_command{
    .name = "enhance",
    .arguments = "[OPTION...] IN OUT | --into FOLDER IN...",
    .summary = "Remove the noise from the speech in an audio or video file",
    .description =
        "The sound of IN is one microphone, or two or more; that of OUT is mono, unless\n"
        "--stereo-image keeps each voice in its place. The ending of OUT gives its type.\n"
        "The picture is copied as it is and stays in sync, and other tracks, tags,\n"
        "chapters and the rotation are kept. With - for IN or OUT, WAV streams through\n"
        "the standard input or output.",
    .example =
        "dualmic enhance noisy.mp4 clean.mp4\n"
        "arecord -f dat | dualmic enhance - - | aplay\n"
        "dualmic enhance --element backtoback-spatialfilter --look rear in.mkv out.mkv\n"
        "dualmic enhance --channels 0,3 --max-attenuation 15 --into clean *.wav",
    .fewest_arguments = 1,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
