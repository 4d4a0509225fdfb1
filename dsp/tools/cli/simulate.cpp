#include <algorithm>
#include <array>
#include <cmath>

#include "core/fast_math.h"
#include "core/framing.h"
#include "settings/find_named.h"
#include "tools/cli/command.h"
#include "tools/cli/frame/progress.h"
#include "tools/cli/frame/report.h"
#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"
#include "tools/simulation/scene.h"
#include "tools/simulation/setups.h"

namespace dualmic::tool {
namespace {

using namespace offline;

constexpr double not_given = NAN;
constexpr double speech_level_db = -30;
constexpr double highest_peak = 0.9;
constexpr double pause_seconds = 0.4;
constexpr double steady_corner_hz = 500;
constexpr std::size_t most_frames = most_frames_in_memory / 2;  // several copies are held
constexpr std::size_t longest_response_seconds = 30;

enum class NoiseField { diffuse, point, recorded };

struct NamedField {
  const char* name;
  NoiseField field;
};
constexpr std::array fields{NamedField{"diffuse", NoiseField::diffuse},
                            NamedField{"point", NoiseField::point},
                            NamedField{"recorded", NoiseField::recorded}};

struct Recipe {
  void add_options(CommandLine& line);
  // The named device, with what the options change in it.
  Setup setup() const;

  const Setup* device = &find_named(setups, "laptop", "device");
  double spacing = not_given;
  Place talker{not_given, not_given};
  Place interferer{not_given, not_given};
  double t60 = 0.3;
  std::string response, noise_response;
  std::string noise = "steady";
  NoiseField field = NoiseField::diffuse;
  double snr_db = 5;
  double sensor_snr_db = 50;
  double lead_in = 1;
  bool keep_level = false;
  int rate = 0;
  int seed = 1;
};

void Recipe::add_options(CommandLine& line) {
  constexpr Range degrees{-360, 360};
  constexpr Range metres{0.02, 20};
  line.add_handler(
      {"device", alternatives(setups), formatted("The kind of device (default: %s)", device->name), 'd'},
      [this](const std::string& name) { device = &find_named(setups, name, "device"); });
  line.add({"spacing", "METRES", "Distance between the microphones"}, spacing, {0.001, 1});
  line.add({"direction", "DEGREES", "Of the talker: 0 along the axis on the primary's side, 90 broadside"},
           talker.degrees, degrees);
  line.add({"distance", "METRES", "Of the talker, from the middle of the device"}, talker.metres, metres);
  line.add({"t60", "SECONDS", "Reverberation time of the room; 0 is a free field"}, t60, {0, 2});
  line.add({"response", "FILE", "The talker's measured two-channel impulse response"}, response);
  line.add({"noise", "steady|white|babble|none|FILE", "What the noise sounds like", 'n'}, noise);
  line.add_handler(
      {"field", alternatives(fields),
       "The noise comes from everywhere (the default), from one place, or is a two-channel FILE"},
      [this](const std::string& name) { field = find_named(fields, name, "field").field; });
  line.add({"noise-direction", "DEGREES", "Of a point noise"}, interferer.degrees, degrees);
  line.add({"noise-distance", "METRES", "Of a point noise"}, interferer.metres, metres);
  line.add({"noise-response", "FILE", "A point noise's measured two-channel impulse response"},
           noise_response);
  line.add({"snr", "DB", "Speech over noise, at the primary microphone"}, snr_db, {-60, 120});
  line.add({"sensor-snr", "DB", "Speech over each microphone's own hiss"}, sensor_snr_db, {0, 200});
  line.add({"lead-in", "SECONDS", "Noise alone before the speech"}, lead_in, {0, 600});
  line.add_flag("keep-level", "Leave the speech at the level that the response gives it", keep_level);
  line.add({"rate", "HZ", "Sample rate (default: that of the first SPEECH)"}, rate,
           {lowest_rate, highest_rate});
  line.add({"seed", "NUMBER", "Picks the room and the noise"}, seed, {0, 1e9});
}

Setup Recipe::setup() const {
  Setup result = *device;
  const auto change = [](double& value, double option) { value = std::isnan(option) ? value : option; };
  change(result.device.spacing, spacing);
  change(result.talker.degrees, talker.degrees);
  change(result.talker.metres, talker.metres);
  change(result.interferer.degrees, interferer.degrees);
  change(result.interferer.metres, interferer.metres);
  return result;
}

void require_sound(std::span<const float> samples, const std::string& path) {
  if (std::ranges::all_of(samples, [](float sample) { return sample == 0; })) {
    throw Error(path + ": it is silent");
  }
}

MonoRecording read_sound(const std::string& path, int rate) {
  MonoRecording sound = read_mono(path, rate);
  require_sound(sound.samples, path);
  return sound;
}

Stereo read_two_channels(const std::string& path, int rate) {
  Stereo sound = read_stereo(path, {}, rate);
  require_sound(sound.channel(0), path);
  return sound;
}

Stereo read_response(const std::string& path, int rate) {
  Stereo response = read_two_channels(path, rate);
  if (response.frames() > longest_response_seconds * rate) {
    throw Error(
        formatted("%s: a response lasts at most %zu seconds", path.c_str(), longest_response_seconds));
  }
  return response;
}

// One utterance after another, each followed by a pause.
MonoRecording read_speech(const std::vector<std::string>& paths, int rate) {
  MonoRecording speech{rate, {}};
  for (const std::string& path : paths) {
    const MonoRecording utterance = read_sound(path, speech.rate);
    speech.rate = utterance.rate;
    speech.samples.insert(speech.samples.end(), utterance.samples.begin(), utterance.samples.end());
    speech.samples.resize(speech.samples.size() + std::lround(pause_seconds * speech.rate));
    if (speech.samples.size() > most_frames) {
      throw Error(formatted("%s: a scene at %d Hz holds at most %zu minutes of speech", path.c_str(),
                            speech.rate, most_frames / speech.rate / 60));
    }
  }
  return speech;
}

Mono noise_source(const Recipe& recipe, const MonoRecording& speech, std::size_t frames, Random& random) {
  if (recipe.noise == "babble") {
    return babble(speech.samples, frames, random);
  }
  if (recipe.noise == "steady" || recipe.noise == "white") {
    const double corner_hz = recipe.noise == "steady" ? steady_corner_hz : INFINITY;
    return steady_noise(corner_hz, speech.rate, frames, random);
  }
  return read_sound(recipe.noise, speech.rate).samples;
}

Stereo recorded_noise(const std::string& path, int rate, std::size_t frames, Random& random) {
  const Stereo recording = read_two_channels(path, rate);
  const std::size_t start = random.index(recording.frames());
  Stereo noise{rate, std::vector<float>(2 * frames)};
  for (std::size_t i = 0; i < noise.samples.size(); ++i) {
    noise.samples[i] = recording.samples[(2 * start + i) % recording.samples.size()];
  }
  return noise;
}

// The room and the talker are drawn first, so a seed gives the same speech whatever the noise.
Scene render(const Recipe& recipe, const MonoRecording& speech) {
  Progress progress("Simulating");
  const int rate = speech.rate;
  const Setup setup = recipe.setup();
  Random random(recipe.seed);
  const Room room = recipe.t60 > 0 ? Room::random(recipe.t60, random) : Room::free_field();
  const auto response = [&](const std::string& measured, Place place) {
    return measured.empty() ? point_response(setup.device, room, place, rate, random)
                            : read_response(measured, rate);
  };

  Mono utterances(std::lround(recipe.lead_in * rate));
  utterances.insert(utterances.end(), speech.samples.begin(), speech.samples.end());
  const std::size_t frames = utterances.size();
  Scene scene = quiet_scene(convolve(utterances, response(recipe.response, setup.talker), frames));
  if (!recipe.keep_level) {
    scene.speech.scale(std::sqrt(power_from_db(speech_level_db) / scene.speech.power(0)));
  }
  scene.add_noise(sensor_noise(rate, frames, random), recipe.sensor_snr_db);
  progress.update(0.25);
  if (recipe.noise == "none") {
    return scene;
  }
  if (recipe.field == NoiseField::recorded) {
    scene.add_noise(recorded_noise(recipe.noise, rate, frames, random), recipe.snr_db);
    return scene;
  }
  const Mono source = noise_source(recipe, speech, frames, random);
  scene.add_noise(recipe.field == NoiseField::point
                      ? point_noise(source, response(recipe.noise_response, setup.interferer), frames, random)
                      : diffuse_noise(source, setup.device, rate, frames, random),
                  recipe.snr_db);
  return scene;
}

void keep_from_clipping(Scene& scene) {
  const auto [lowest, highest] = std::ranges::minmax(scene.mixture().samples);
  const double gain = std::min(1.0, highest_peak / std::max(-lowest, highest));
  scene.speech.scale(gain);
  scene.noise.scale(gain);
}

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& paths) override;

  std::string name;
  Recipe recipe;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line) : overwriting(line), report(line) {
  line.add({"output", "NAME", "Writes NAME.mix.wav, NAME.speech.wav and NAME.noise.wav", 'o'}, name);
  recipe.add_options(line);
}

int Invocation::run(const CommandLine& line, const std::vector<std::string>& paths) {
  line.require("output");
  if (line.given("noise-direction") || line.given("noise-distance") || line.given("noise-response")) {
    if (line.given("field") && recipe.field != NoiseField::point) {
      throw UsageError("only a point noise has a direction, a distance or a response");
    }
    recipe.field = NoiseField::point;
  }

  overwriting.protect(paths);
  overwriting.protect({recipe.response, recipe.noise, recipe.noise_response});
  OutputFile mix_file(name + ".mix.wav", overwriting);
  OutputFile speech_file(name + ".speech.wav", overwriting);
  OutputFile noise_file(name + ".noise.wav", overwriting);
  Scene scene = render(recipe, read_speech(paths, recipe.rate));
  keep_from_clipping(scene);
  write_wav(mix_file, scene.mixture());
  write_wav(speech_file, scene.speech);
  write_wav(noise_file, scene.noise);
  for (OutputFile* file : {&mix_file, &speech_file, &noise_file}) {
    file->commit();
  }

  report.add({"mix", "Mixture"}, mix_file.path());
  report.add({"seconds", "Length (s)", 1}, static_cast<double>(scene.speech.frames()) / scene.speech.rate);
  report.add({"snr_db", "SNR (dB)", 1}, db_from_power(scene.speech.power(0) / scene.noise.power(0)));
  report.print();
  return exit_code::success;
}

}  // namespace

const Command simulate_command{
    .name = "simulate",
    .arguments = "[OPTION...] -o NAME SPEECH...",
    .summary = "Make a noisy two-microphone scene whose clean parts are known",
    .description =
        "The first channel of each SPEECH file is spoken in turn to a simulated device in\n"
        "a simulated room, or through a measured response. The mixture is the sum of the\n"
        "other two files. The same options always give the same scene.",
    .example =
        "dualmic simulate -o cafe --device close-talk --noise babble --snr 0 speech.wav\n"
        "dualmic simulate -o fan --noise fan.flac --noise-direction 30 speech.wav",
    .fewest_arguments = 1,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
