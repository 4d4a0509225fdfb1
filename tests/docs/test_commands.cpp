// Runs the commands in the ```sh blocks of the manual, with files in place of devices.
#include <filesystem>

#include "tools/analysis/metrics.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "tools/simulation/scene.h"
#include "tools/simulation/setups.h"
#include "user.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<const char*, const char*>, 5> stand_ins{{
    {R"(\b(alsa|pulse|pipewire|autoaudio)src( +[\w-]+=\S+)*)",
     "filesrc location=stereo.wav ! wavparse ! audioconvert ! audioresample"},
    {R"(\b(alsa|pulse|pipewire|autoaudio)sink( +[\w-]+=\S+)*)", "wavenc ! filesink location=played.wav"},
    {R"(\bv4l2src( +[\w-]+=\S+)*)", "videotestsrc num-buffers=30"},
    // These install packages or build, and the release check runs them.
    {R"(^(docs/demo|docs/setup|tests/run)\b.*)", R"(test -x "$SOURCE_ROOT/\1")"},
    {R"(^(cd|git|meson|sudo|systemctl) .*)", ""},
}};

std::vector<std::string> shell_blocks(const std::string& page) {
  std::vector<std::string> blocks;
  constexpr std::string_view opening = "```sh\n";
  for (auto start = page.find(opening); start != std::string::npos; start = page.find(opening, start)) {
    start += opening.size();
    blocks.push_back(page.substr(start, page.find("```", start) - start));
  }
  return blocks;
}

std::string with_stand_ins(std::string commands) {
  for (const auto& [pattern, replacement] : stand_ins) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, G_REGEX_MATCH_DEFAULT, nullptr);
    commands = tool::take_string(
        g_regex_replace(regex, commands.c_str(), -1, 0, replacement, G_REGEX_MATCH_DEFAULT, nullptr));
  }
  return commands;
}

// The files that the manual takes for granted.
void save_inputs() {
  const offline::Setup& phone = offline::setups[1];
  offline::Random random(1);
  const offline::Stereo response =
      offline::point_response(phone.device, offline::Room::random(0.2, random), phone.talker, 16000, random);
  offline::Scene scene;
  for (const int take : {1, 2, 3}) {
    const offline::Mono speech = tool::read_mono(speech_files()[take]).samples;
    scene = offline::quiet_scene(offline::convolve(speech, response, speech.size()));
    save_wav("take" + std::to_string(take) + ".wav", scene.speech);
  }
  scene.add_noise(offline::sensor_noise(16000, scene.speech.frames(), random), 10);
  const offline::Stereo mixture = scene.mixture();
  save_wav("stereo.wav", mixture);
  std::vector<float> array;
  for (const float sample : mixture.samples) {
    array.insert(array.end(), {sample, 0});
  }
  save_wav("four-channels.wav", array, 4, 16000);
  launch(
      "mp4mux name=mux ! filesink location=video.mp4 "
      "videotestsrc num-buffers=150 ! video/x-raw,width=64,height=48 ! x264enc tune=zerolatency ! mux. "
      "filesrc location=stereo.wav ! wavparse ! audioconvert ! avenc_aac ! mux.");
  fs::create_directory_symlink(BUILD_ROOT, "build");
}

void run_page(const void* path) {
  const Workspace workspace;
  save_inputs();
  // The manual's commands must reach neither the user's settings nor their PipeWire.
  for (const char* folder : {"XDG_CONFIG_HOME", "PIPEWIRE_RUNTIME_DIR"}) {
    g_setenv(folder, fs::current_path().c_str(), TRUE);
  }
  g_setenv("PIPEWIRE_REMOTE", (fs::current_path() / "no-daemon").c_str(), TRUE);
  const std::vector<std::string> blocks =
      shell_blocks(contents(fs::path(SOURCE_ROOT) / static_cast<const char*>(path)));
  g_assert_false(blocks.empty());
  for (const std::string& block : blocks) {
    fs::remove("played.wav");
    const std::set<std::string> before = files();
    const Outcome outcome = Process({"sh", "-euc", with_stand_ins(block)}).wait();
    if (outcome.status != 0 || outcome.err.contains("WARNING")) {
      g_error("%s\nfailed with:\n%s", block.c_str(), outcome.err.c_str());
    }
    for (const std::string& file : files()) {
      if (!before.contains(file) && g_regex_match_simple(R"(\.(wav|flac|ogg|opus|mp4|mkv)$)", file.c_str(),
                                                         G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT)) {
        g_test_message("%s was made", file.c_str());
        const tool::MonoRecording made = tool::read_mono(file);
        g_assert_cmpuint(made.samples.size(), >, made.rate);
        g_assert_cmpfloat(offline::energy(made.samples), >, 0);
      }
    }
  }
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_setenv("SOURCE_ROOT", SOURCE_ROOT, TRUE);
  const std::string path = fs::path(command_path()).parent_path().string() + ":" + g_getenv("PATH");
  g_setenv("PATH", path.c_str(), TRUE);
  g_test_add_data_func("/commands/readme", "README.md", run_page);
  g_test_add_data_func("/commands/recipes", "docs/recipes.md", run_page);
  g_test_add_data_func("/commands/profiles", "docs/profiles.md", run_page);
  g_test_add_data_func("/commands/elements", "docs/elements.md", run_page);
  g_test_add_data_func("/commands/command", "docs/command.md", run_page);
  g_test_add_data_func("/commands/virtual-microphone", "docs/virtual-microphone.md", run_page);
  return g_test_run();
}
