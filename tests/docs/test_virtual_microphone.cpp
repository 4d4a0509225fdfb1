// dualmic virtual-microphone, and the plugin in real hosts.
#include <numeric>

#include "sound_server.h"
#include "talk.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;

constexpr int rate = 16000;
constexpr const char* configuration = "pipewire/pipewire.conf.d/dualmic.conf";

void install(Words options) {
  options.insert(options.begin(), {"virtual-microphone", "install"});
  dualmic_ok(options);
}

Outcome status() { return dualmic_ok({"virtual-microphone", "status", "--json"}); }

// As the desktop's sound settings do.
void make_default(const std::string& kind, const std::string& node) {
  succeed(
      {"pw-metadata", "0", "default.audio." + kind, R"({ "name": ")" + node + R"(" })", "Spa:String:JSON"});
}

void link(const std::string& from, const std::string& to) {
  wait_for([&] { return Process({"pw-link", from, to}).wait().status == 0; }, from + " and " + to);
}

// One recording, so that both are on one clock: the raw port as channel 0, and the clean microphone as 1.
Stereo record(const std::string& raw_port, const std::string& played, const char* positions = "FL,FR",
              const char* sink = "room") {
  {
    const Service recorder({"pw-record", "--target", "0", "--rate", "48000", "--format", "f32",
                            "--properties", "{ node.name = recorder }", "heard.wav"});
    link(raw_port, "recorder:input_FL");
    link("clean-microphone:capture_MONO", "recorder:input_FR");
    succeed({"pw-play", "--target", sink, "--channel-map", positions, played});
  }
  succeed({"ffmpeg", "-y", "-i", "heard.wav", "-ar", std::to_string(rate), "-c:a", "pcm_f32le", "slow.wav"});
  Stereo heard = tool::read_stereo("slow.wav");
  // It is silent until the room is heard.
  const auto sound =
      std::ranges::find_if(heard.samples, [](float sample) { return std::abs(sample) > 1e-5F; });
  return {rate, {sound - (sound - heard.samples.begin()) % 2, heard.samples.end()}};
}

double gain_db(const Stereo& heard, double from, double to) {
  return level_db(between(heard.channel(1), rate, from, to)) -
         level_db(between(heard.channel(0), rate, from, to));
}

double delay_seconds(const Stereo& heard) {
  const Mono raw = heard.channel(0);
  const Mono clean = heard.channel(1);
  std::vector<double> correlation(rate / 4);
  for (std::ptrdiff_t lag = 0; lag < std::ssize(correlation); ++lag) {
    correlation[lag] = std::inner_product(clean.begin() + lag, clean.end(), raw.begin(), 0.0);
  }
  return static_cast<double>(std::ranges::max_element(correlation) - correlation.begin()) / rate;
}

// From 1 to 4 s of noisy_talk(): a second of noise, then speech.
Stereo short_talk() {
  const Stereo whole = noisy_talk().mixture();
  return {rate, {whole.samples.begin() + 2 * rate, whole.samples.begin() + 8 * rate}};
}

void expect_clean_sound(const std::string& raw_port = "microphones:capture_FL",
                        const char* positions = "FL,FR") {
  const Stereo heard = record(raw_port, "room.wav", positions);
  g_test_message("noise %.1f dB, speech %.1f dB", gain_db(heard, 0.3, 0.9), gain_db(heard, 1.1, 2.7));
  g_assert_cmpfloat(gain_db(heard, 0.3, 0.9), <, -15);
  g_assert_cmpfloat(gain_db(heard, 1.1, 2.7), >, -4);
}

void expect_microphone_closed() {
  wait_for(
      [] { return !Process({"pw-cli", "info", "microphones"}).wait().out.contains("state: \"running\""); },
      "the microphone to close");
}

void the_delay_is_short_and_stays_so() {
  const SoundWorkspace workspace;
  const Stereo talk = short_talk();
  save_wav("room.wav", Stereo{rate, {talk.samples.begin() + 2 * rate, talk.samples.begin() + 4 * rate}});
  install({"--source", "microphones"});
  const SoundServer server;
  const Microphones microphones("microphones");
  for (int recording = 0; recording < 10; ++recording) {
    double delay = 0;
    // On a busy machine a recording can drop out. A delay that has grown would stay.
    for (int tries = 0; tries < 3 && !(delay > 0.03 && delay <= 0.045); ++tries) {
      wait_for_output({"pw-link", "--links"}, "clean-microphone.input");
      expect_microphone_closed();
      delay = delay_seconds(record("microphones:capture_FL", "room.wav"));
    }
    g_test_message("%.1f ms", 1000 * delay);
    g_assert_cmpfloat(delay, >, 0.03);
    g_assert_cmpfloat(delay, <=, 0.045);
  }
}

void it_returns_after_replugging_and_restarting() {
  const SoundWorkspace workspace;
  save_wav("room.wav", short_talk());
  dualmic_ok({"simulate", "-o", "take", "--device", "laptop", "--snr", "40", speech_files()[1]});
  dualmic_ok({"calibrate", "-o", "own.profile", "take.mix.wav"});
  install({"--source", "microphones", "--profile", "own.profile"});
  fs::remove("own.profile");
  for (const int pluggings : {2, 1}) {
    const SoundServer server;
    wait_for([] { return status().text("$.loaded") == "yes"; }, "the clean microphone");
    // An application that listens throughout.
    const Service call({"pw-record", "--target", "clean-microphone", "call.wav"});
    for (int plugging = 0; plugging < pluggings; ++plugging) {
      const Microphones microphones("microphones");
      wait_for_output({"pw-link", "--links"}, "clean-microphone.input");
      expect_clean_sound();
    }
  }
}

void one_microphone_is_found_and_cleaned() {
  const SoundWorkspace workspace;
  save_wav("room.wav", short_talk().channel(0), 1, rate);
  install({});
  const SoundServer server;
  const Microphones microphones("microphones", "[ MONO ]");
  // It must not listen to itself.
  make_default("source", "clean-microphone");
  wait_for_output({"pw-link", "--links"}, "clean-microphone.input");
  expect_clean_sound("microphones:capture_MONO", "MONO");
}

void a_pair_of_an_oddly_named_array_is_used() {
  const SoundWorkspace workspace;
  std::vector<float> array;
  const Stereo talk = short_talk();
  for (std::size_t i = 0; i < talk.frames(); ++i) {
    array.insert(array.end(), {0, 0, talk.at(i, 0), talk.at(i, 1)});
  }
  save_wav("room.wav", array, 4, rate);
  const std::string name = R"(hat" } ] # \ é)";
  install({"--source", name, "--input-channels", "2,3"});
  g_assert_true(status().text("$.source") == name);
  const SoundServer server;
  const Service other({"pw-loopback", "--capture-props", "node.name=elsewhere media.class=Audio/Sink",
                       "--playback-props", "node.name=other media.class=Audio/Source"});
  const Microphones microphones(R"("hat\" } ] # \\ é")", "[ FL FR RL RR ]");
  make_default("source", "other");
  wait_for_output({"pw-link", "--links"}, name + ":capture_RR");
  expect_clean_sound(name + ":capture_RL", "FL,FR,RL,RR");
}

// The player's first two channels are the microphones, and its last two what the loudspeaker plays.
void echo_goes_and_short_answers_stay() {
  const SoundWorkspace workspace;
  Mono far(14 * rate);
  Mono near(far.size());
  say(far, rate, 0, 0, 6.5);
  say(near, rate, 1, 7, 0.7);
  say(far, rate, 2, 8.2, 3);
  say(near, rate, 3, 11.7, 0.7);
  Stereo room = heard(near, rate, laptop, {90, 0.5});
  room.add(heard(far, rate, laptop, {80, 0.3}));
  offline::Random random(1);
  room.add(offline::sensor_noise(rate, room.frames(), random), amplitude_from_db(-55));
  std::vector<float> both;
  constexpr std::size_t echo_path = rate / 50;
  for (std::size_t i = 0; i + echo_path < far.size(); ++i) {
    both.insert(both.end(), {room.at(i, 0), room.at(i, 1), far[i + echo_path], far[i + echo_path]});
  }
  save_wav("both.wav", both, 4, rate);

  install({"--source", "microphones", "--echo-cancel"});
  const SoundServer server;
  const Service loudspeaker({"pw-loopback", "--capture-props", "node.name=loudspeaker media.class=Audio/Sink",
                             "--playback-props", "node.name=air node.autoconnect=false"});
  const Microphones microphones("microphones");
  make_default("sink", "loudspeaker");
  wait_for_output({"pw-link", "--links"}, "loudspeaker:monitor_FR");
  wait_for_output({"pw-link", "--links"}, "clean-microphone.input");
  expect_microphone_closed();
  const Service splitter({"pw-loopback", "-m", "[ FL FR RL RR ]", "--capture-props",
                          "node.name=stage media.class=Audio/Sink", "--playback-props",
                          "node.name=split media.class=Audio/Source"});
  link("split:capture_FL", "room:playback_FL");
  link("split:capture_FR", "room:playback_FR");
  link("split:capture_RL", "loudspeaker:playback_FL");
  link("split:capture_RR", "loudspeaker:playback_FR");
  const Stereo call = record("microphones:capture_FL", "both.wav", "FL,FR,RL,RR", "stage");
  g_test_message("echo %.1f and %.1f dB, answers %.1f and %.1f dB", gain_db(call, 2, 6.5),
                 gain_db(call, 8.2, 11.3), gain_db(call, 6.9, 8), gain_db(call, 11.6, 12.7));
  g_test_message("delay %.0f ms", 1000 * delay_seconds(call));
  g_assert_cmpfloat(std::max(gain_db(call, 2, 6.5), gain_db(call, 8.2, 11.3)), <, -20);
  g_assert_cmpfloat(std::min(gain_db(call, 6.9, 8), gain_db(call, 11.6, 12.7)), >, -4);
}

void pipewire_starts_without_the_plugin() {
  const SoundWorkspace workspace;
  fs::create_directories("prefix/bin");
  fs::create_directories("prefix/lib/ladspa");
  fs::copy(command_path(), "prefix/bin");
  const Words install_moved{"prefix/bin/dualmic", "virtual-microphone", "install"};
  expect_refusal(Process(install_moved).wait(), "the LADSPA plugin is not in");
  fs::copy(BUILD_ROOT "/dsp/ladspa/dualmic.so", "prefix/lib/ladspa");
  succeed(install_moved);
  g_assert_true(fs::equivalent(status().text("$.plugin"), "prefix/lib/ladspa/dualmic.so"));
  fs::remove_all("prefix");
  const SoundServer server;
  const Microphones microphones("microphones");
  g_assert_true(status().text("$.loaded") == "no");
  g_assert_nonnull(g_strrstr(status().text("$.plugin").c_str(), "is missing"));
}

void only_its_own_files_are_replaced_or_removed() {
  const SoundWorkspace workspace;
  g_assert_true(status().text("$.installed") == "no");
  install({"--echo-cancel"});
  install({"--max-attenuation", "12.5"});
  g_assert_true(status().text("$.echo_cancel") == "no");
  g_assert_nonnull(g_strrstr(contents(configuration).c_str(), "max-attenuation = 12.5"));
  dualmic_ok({"virtual-microphone", "remove"});
  g_assert_false(fs::exists(configuration));

  save_text(configuration, "# mine\n");
  expect_refusal({"virtual-microphone", "install"}, "was not written by dualmic");
  expect_refusal({"virtual-microphone", "remove"}, "was not written by dualmic");
  g_assert_true(contents(configuration) == "# mine\n");
  expect_refusal({"virtual-microphone", "status", "--echo-cancel"}, "is an option of install", 2);
  expect_refusal({"virtual-microphone", "start"}, "install, status or remove", 2);
}

void ffmpeg_hosts_each_variant() {
  const Workspace workspace;
  save_wav("stereo.wav", short_talk());
  save_wav("mono.wav", short_talk().channel(0), 1, rate);
  fs::copy(BUILD_ROOT "/dsp/ladspa/dualmic.so", ".");
  for (const std::string label : {"dualmic-mvdr", "dualmic-mono", "backtoback-spatialfilter"}) {
    succeed({"ffmpeg", "-y", "-i", label == "dualmic-mono" ? "mono.wav" : "stereo.wav", "-af",
             "ladspa=file=./dualmic.so:latency=1:plugin=" + label, "-ac", "1", "clean.wav"});
    const Mono clean = tool::read_mono("clean.wav").samples;
    const Mono noisy = short_talk().channel(0);
    g_assert_cmpuint(clean.size(), ==, noisy.size());
    g_assert_cmpfloat(level_db(between(clean, rate, 0.3, 0.9)), <,
                      level_db(between(noisy, rate, 0.3, 0.9)) - 15);
    if (label != "backtoback-spatialfilter") {
      g_assert_cmpfloat(offline::si_sdr(between(noisy, rate, 1, 3), between(clean, rate, 1, 3)), >, 3);
    }
  }
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/virtual-microphone/files", only_its_own_files_are_replaced_or_removed);
  g_test_add_func("/virtual-microphone/ffmpeg", ffmpeg_hosts_each_variant);
  g_test_add_func("/virtual-microphone/missing-plugin", pipewire_starts_without_the_plugin);
  g_test_add_func("/virtual-microphone/delay", the_delay_is_short_and_stays_so);
  g_test_add_func("/virtual-microphone/replug-and-restart", it_returns_after_replugging_and_restarting);
  g_test_add_func("/virtual-microphone/mono", one_microphone_is_found_and_cleaned);
  g_test_add_func("/virtual-microphone/array", a_pair_of_an_oddly_named_array_is_used);
  g_test_add_func("/virtual-microphone/echo", echo_goes_and_short_answers_stay);
  return g_test_run();
}
