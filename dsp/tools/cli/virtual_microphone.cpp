// dualmic virtual-microphone
#include <algorithm>

#include "core/text_file.h"
#include "ladspa/ports.h"
#include "profile/profile_file.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/output_file.h"
#include "tools/cli/frame/processing_options.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/pipewire/configuration.h"

namespace dualmic::tool {
namespace {

namespace fs = std::filesystem;

// The first line of each file that this command writes. It replaces and removes no others.
constexpr std::string_view signature =
    "# Written by 'dualmic virtual-microphone install', which replaces it.\n";
constexpr const char* restart_command = "systemctl --user restart pipewire";
constexpr std::size_t most_megabytes = 32;

fs::path configuration_path() {
  return fs::path(g_get_user_config_dir()) / "pipewire" / "pipewire.conf.d" / "dualmic.conf";
}

bool is_ours(const fs::path& path) {
  return fs::is_regular_file(path) && read_text_file(path, most_megabytes).starts_with(signature);
}

void refuse_if_foreign(const fs::path& path) {
  if (fs::exists(fs::symlink_status(path)) && !is_ours(path)) {
    throw Error(path.string() + " was not written by dualmic, so it is left alone; move it away first");
  }
}

void write_signed(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  Overwriting overwriting;
  overwriting.force = true;
  OutputFile file(path, overwriting);
  file.write(signature);
  file.write(text);
  file.commit();
}

bool remove_if_ours(const fs::path& path) { return is_ours(path) && fs::remove(path); }

// Beside this program, in an installation under any prefix or in the build folder.
std::string find_plugin() {
  const fs::path folder = fs::canonical("/proc/self/exe").parent_path();
  const fs::path installed = fs::path(DUALMIC_LADSPA_DIR).lexically_relative(DUALMIC_BIN_DIR);
  for (const fs::path& relative : {installed, fs::path("../../ladspa")}) {
    if (const fs::path plugin = (folder / relative / "dualmic.so").lexically_normal(); fs::exists(plugin)) {
      return plugin;
    }
  }
  throw Error("the LADSPA plugin is not in " + (folder / installed).lexically_normal().string() +
              "; building it needs ladspa.h, from Debian's ladspa-sdk");
}

// "yes", "no" or why that is not known.
std::string running_state() {
  g_autofree char* ports = nullptr;
  g_autofree char* errors = nullptr;
  int status = 0;
  if (g_spawn_command_line_sync("pw-link --output", &ports, &errors, &status, nullptr) == FALSE ||
      status != 0) {
    return "unknown: PipeWire does not answer pw-link";
  }
  const std::string port = formatted("\n%s:", clean_microphone_name);
  return ("\n" + std::string(ports)).contains(port) ? "yes" : "no";
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& words) override;
  void install();
  void remove();
  void describe();

  ProcessingOptions processing;
  VirtualMicrophone microphone;
  Report report;
};

Invocation::Invocation(CommandLine& line) : processing(line), report(line) {
  line.add({"source", "NODE", "The microphone's name in PipeWire (default: whichever is the default source)"},
           microphone.source);
  line.add_flag("echo-cancel", "Also remove what the default loudspeaker plays", microphone.echo_cancel);
}

void Invocation::install() {
  if (microphone.source == clean_microphone_name) {
    throw UsageError("--source must be the real microphone, not the clean one");
  }
  const Profile profile = processing.profile();
  microphone.settings = with_tuning(processing.settings(), profile.tuning);
  if (const char* conflict = conflict_in(microphone.settings, !profile.talker.empty())) {
    tell(conflict);
  }
  if (const std::string& name = processing.profile_name(); !name.empty()) {
    microphone.profile =
        1 + static_cast<int>(std::ranges::find(built_in_profiles, name) - built_in_profiles.begin());
  }
  microphone.plugin = find_plugin();
  const std::string configuration = pipewire_configuration(microphone);

  refuse_if_foreign(configuration_path());
  if (microphone.profile == ladspa::own_profile) {
    refuse_if_foreign(ladspa::own_profile_path());
    write_signed(ladspa::own_profile_path(), profile_text(profile));
  }
  write_signed(configuration_path(), configuration);
  report.add({"file", "Wrote"}, configuration_path().string());
  report.add({"command", "To load it"}, restart_command);
  report.add({"then", "Then"}, "choose \"Clean microphone\" in an application or in the sound settings");
}

void Invocation::remove() {
  refuse_if_foreign(configuration_path());
  const bool removed = remove_if_ours(configuration_path());
  remove_if_ours(ladspa::own_profile_path());
  report.add({"file", "Removed"}, removed ? configuration_path().string() : "nothing; it was not installed");
  if (removed) {
    report.add({"command", "To unload it"}, restart_command);
  }
}

void Invocation::describe() {
  const bool installed = is_ours(configuration_path());
  report.add({"installed", "Installed"}, installed ? "yes" : "no");
  if (installed) {
    microphone = read_pipewire_configuration(read_text_file(configuration_path(), most_megabytes));
    report.add({"file", "File"}, configuration_path().string());
    report.add({"plugin", "Plugin"},
               microphone.plugin + (fs::exists(microphone.plugin) ? "" : " is missing; install again"));
    report.add({"source", "Source"}, microphone.source.empty() ? "the default one" : microphone.source);
    report.add({"echo_cancel", "Echo cancelling"}, microphone.echo_cancel ? "yes" : "no");
  }
  report.add({"loaded", "Loaded"}, running_state());
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& words) {
  const std::string& action = words[0];
  if (action != "install" && action != "status" && action != "remove") {
    throw UsageError("the action is install, status or remove, not '" + action + "'");
  }
  for (const Option& option : line.options()) {
    if (action != "install" && option.name != "json" && line.given(option.name)) {
      throw UsageError("--" + option.name + " is an option of install");
    }
  }
  if (action == "install") {
    install();
  } else if (action == "remove") {
    remove();
  } else {
    describe();
  }
  report.print();
  return exit_code::success;
}

}  // namespace

const Command virtual_microphone_command{
    .name = "virtual-microphone",
    .arguments = "install [OPTION...] | status | remove",
    .summary = "Give every PipeWire application a clean microphone",
    .description =
        "install writes a PipeWire configuration file that adds a source named\n"
        "clean-microphone. It lasts until remove, and opens the real microphone only\n"
        "while something records. 'pw-link --output' shows the names of sources, before\n"
        "the colon.",
    .example =
        "dualmic virtual-microphone install\n"
        "dualmic virtual-microphone install --echo-cancel --voices nearest",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
