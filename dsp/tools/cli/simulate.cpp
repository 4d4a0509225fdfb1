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
#include "tools/simulation/long_scene.h"
#include "tools/simulation/setups.h"

namespace dualmic::tool {
namespace {

using namespace offline;

constexpr double not_given = NAN;
constexpr double speech_level_db = -30;
constexpr std::size_t longest_made_noise_seconds = 120;  // it is then looped
constexpr int diffuse_excerpts = 4;
constexpr double pause_seconds = 0.4;
constexpr double steady_corner_hz = 500;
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
  response.scale(static_cast<double>(SoundFile(path).rate()) / rate);  // fewer taps must each weigh more
  return response;
}

// One utterance after another, each followed by a pause.
MonoRecording read_speech(const std::vector<std::string>& paths, int rate) {
  MonoRecording speech{rate, {}};
  for (const std::string& path : paths) {
    MonoRecording utterance = read_sound(path, speech.rate);
    if (speech.samples.empty()) {
      speech = std::move(utterance);
    } else {
      speech.samples.insert(speech.samples.end(), utterance.samples.begin(), utterance.samples.end());
    }
    speech.samples.resize(speech.samples.size() + std::lround(pause_seconds * speech.rate));
    if (speech.samples.size() > most_frames_in_memory) {
      throw Error(formatted("%s: a scene at %d Hz holds at most %zu minutes of speech", path.c_str(),
                            speech.rate, most_frames_in_memory / speech.rate / 60));
    }
  }
  return speech;
}

Mono noise_source(const Recipe& recipe, const MonoRecording& speech, std::size_t frames, Random& random) {
  frames = std::min(frames, longest_made_noise_seconds * speech.rate);
  if (recipe.noise == "babble") {
    return babble(speech.samples, frames, random);
  }
  if (recipe.noise == "steady" || recipe.noise == "white") {
    const double corner_hz = recipe.noise == "steady" ? steady_corner_hz : INFINITY;
    return steady_noise(corner_hz, speech.rate, frames, random);
  }
  return read_sound(recipe.noise, speech.rate).samples;
}

// What a scene's sounds refer to.
struct Material {
  MonoRecording speech;
  Mono noise;
  Stereo recorded_noise;
};

// The room and the talker are drawn first, so a seed gives the same speech whatever the noise.
LongScene compose(const Recipe& recipe, Material& material) {
  const int rate = material.speech.rate;
  const Setup setup = recipe.setup();
  Random random(recipe.seed);
  Room room = recipe.t60 > 0 ? Room::random(recipe.t60, random) : Room::free_field();
  // Nearer sources are at worst against a wall.
  if (const double furthest = std::max(setup.talker.metres, setup.interferer.metres); furthest > 2) {
    room.make_room(furthest + 0.3);
  }
  const auto response = [&](const std::string& measured, Place place) {
    return measured.empty() ? point_response(setup.device, room, place, rate, random)
                            : read_response(measured, rate);
  };

  const Mono& words = material.speech.samples;
  const std::size_t start = std::lround(recipe.lead_in * rate);
  const Stereo talker = response(recipe.response, setup.talker);
  LongScene scene{start + words.size(), played_once(words, start, talker),
                  played_once(words, start, early_part_of(talker))};
  scene.noises.push_back({hiss(rate, random), recipe.sensor_snr_db});
  if (recipe.noise == "none") {
    return scene;
  }
  std::vector<Sound> sounds;
  if (recipe.field == NoiseField::recorded) {
    material.recorded_noise = read_two_channels(recipe.noise, rate);
    sounds.push_back(looped(material.recorded_noise, random));
  } else {
    material.noise = noise_source(recipe, material.speech, scene.frames, random);
    const bool point = recipe.field == NoiseField::point;
    for (int i = 0; i < (point ? 1 : diffuse_excerpts); ++i) {
      Stereo path = point ? response(recipe.noise_response, setup.interferer)
                          : diffuse_response(setup.device, rate, random);
      sounds.push_back(played_in_a_loop(material.noise, std::move(path), random));
    }
  }
  scene.noises.push_back({sum_of(std::move(sounds)), recipe.snr_db});
  return scene;
}

// The files of a scene, as they are written.
class SceneWriter {
public:
  SceneWriter(const std::string& name, const Overwriting& overwriting)
      : files_{OutputFile(name + ".mix.wav", overwriting), OutputFile(name + ".speech.wav", overwriting),
               OutputFile(name + ".early.wav", overwriting), OutputFile(name + ".noise.wav", overwriting)} {}

  void write(const LongScene::Piece& piece) {
    const Stereo mixture = piece.parts.mixture();
    const std::array parts{&mixture, &piece.parts.speech, &piece.early, &piece.parts.noise};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (i == writers_.size()) {
        writers_.emplace_back(files_.at(i), 2, mixture.rate);
      }
      writers_[i].write(parts.at(i)->samples);
    }
    speech_energy_ += piece.parts.speech.power(0) * static_cast<double>(mixture.frames());
    noise_energy_ += piece.parts.noise.power(0) * static_cast<double>(mixture.frames());
  }

  void commit() {
    std::ranges::for_each(writers_, &WavWriter::finish);
    std::ranges::for_each(files_, &OutputFile::commit);
  }

  const std::string& mixture_path() const { return files_[0].path(); }
  double snr_db() const { return db_from_power(speech_energy_ / noise_energy_); }

private:
  std::array<OutputFile, 4> files_;
  std::vector<WavWriter> writers_;
  double speech_energy_ = 0, noise_energy_ = 0;
};

struct Invocation final : Job {
  explicit Invocation(CommandLine& line);
  int run(const CommandLine& line, const std::vector<std::string>& paths) override;

  std::string name;
  Recipe recipe;
  Overwriting overwriting;
  Report report;
};

Invocation::Invocation(CommandLine& line) : overwriting(line), report(line) {
  line.add({"output", "NAME", "Writes NAME.mix.wav, .speech.wav, .early.wav and .noise.wav", 'o'}, name);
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
  SceneWriter writer(name, overwriting);
  Material material{read_speech(paths, recipe.rate)};
  const LongScene scene = compose(recipe, material);
  {
    Progress progress("Simulating");
    scene.render(
        recipe.keep_level ? std::nullopt : std::optional(power_from_db(speech_level_db)),
        [&](const LongScene::Piece& piece) { writer.write(piece); },
        [&](double done) { progress.update(done); });
  }
  writer.commit();

  report.add({"mix", "Mixture"}, writer.mixture_path());
  report.add({"seconds", "Length (s)", 1}, static_cast<double>(scene.frames) / material.speech.rate);
  report.add({"snr_db", "SNR (dB)", 1}, writer.snr_db());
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
        "speech and the noise. The early file is the speech without its late\n"
        "reverberation. The same options always give the same scene.",
    .example =
        "dualmic simulate -o cafe --device close-talk --noise babble --snr 0 speech.wav\n"
        "dualmic simulate -o fan --noise fan.flac --noise-direction 30 speech.wav",
    .fewest_arguments = 1,
    .most_arguments = Command::any_number,
    .declare = declare<Invocation>,
};

}  // namespace dualmic::tool
