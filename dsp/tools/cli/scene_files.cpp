#include "tools/cli/scene_files.h"

#include <filesystem>
#include <set>

#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"

namespace dualmic::tool {
namespace {

std::string scene_name(const std::string& word) {
  for (const std::string_view ending : {".mix.wav", ".speech.wav", ".noise.wav"}) {
    if (word.ends_with(ending)) {
      return word.substr(0, word.size() - ending.size());
    }
  }
  if (std::filesystem::is_regular_file(word) && !std::filesystem::exists(word + ".mix.wav")) {
    throw Error(word + ": not part of a scene, which is a pair of files NAME.mix.wav and NAME.speech.wav");
  }
  return word;
}

}  // namespace

SceneAudio SceneFiles::read(int rate) const {
  SceneAudio audio{read_stereo(mixture, {}, rate)};
  audio.speech = read_stereo(speech, {}, audio.mixture.rate);
  if (audio.speech.frames() != audio.mixture.frames()) {
    throw Error(formatted("%s: it has %zu frames, but the mixture has %zu", speech.c_str(),
                          audio.speech.frames(), audio.mixture.frames()));
  }
  return audio;
}

std::vector<SceneFiles> scenes_named(const std::vector<std::string>& words, Overwriting& overwriting) {
  std::vector<SceneFiles> scenes;
  std::set<std::string> seen;
  for (const std::string& word : words) {
    const std::string name = scene_name(word);
    if (seen.insert(name).second) {
      scenes.push_back({name, name + ".mix.wav", name + ".speech.wav"});
      overwriting.protect({scenes.back().mixture, scenes.back().speech, name + ".noise.wav"});
    }
  }
  return scenes;
}

}  // namespace dualmic::tool
