#include "tools/cli/scene_files.h"

#include <filesystem>
#include <set>

#include "tools/cli/media/audio_file.h"

namespace dualmic::tool {
namespace {

std::string scene_name(const std::string& word) {
  for (const std::string_view ending : {".mix.wav", ".speech.wav", ".early.wav", ".noise.wav"}) {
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

OpenScene SceneFiles::open(std::array<int, 2> channels, int rate, bool early_reference) const {
  const auto reader = [channels, &rate](const std::string& path) {
    auto made = std::make_shared<PieceReader>(path, ChannelChoice(channels), rate);
    rate = made->rate();
    return made;
  };
  const std::array readers{reader(mixture), reader(speech), early_reference ? reader(early) : nullptr};
  const auto read = [files = *this, readers, rate](std::size_t frames) {
    offline::SceneAudio audio{{rate, readers[0]->next(frames)}};
    const auto part = [&](PieceReader& from, const std::string& path) {
      offline::Stereo sound{rate, from.next(frames)};
      if (sound.frames() != audio.mixture.frames()) {
        throw Error(path + ": it is not as long as the mixture");
      }
      return sound;
    };
    audio.speech = part(*readers[1], files.speech);
    if (readers[2] != nullptr) {
      audio.reference = part(*readers[2], files.early);
    }
    return audio;
  };
  return {read, rate, readers[0]->expected_frames()};
}

std::vector<SceneFiles> scenes_named(const std::vector<std::string>& words, Overwriting& overwriting) {
  std::vector<SceneFiles> scenes;
  std::set<std::string> seen;
  for (const std::string& word : words) {
    const std::string name = scene_name(word);
    if (seen.insert(name).second) {
      scenes.push_back({name, name + ".mix.wav", name + ".speech.wav", name + ".early.wav"});
      overwriting.protect(
          {scenes.back().mixture, scenes.back().speech, scenes.back().early, name + ".noise.wav"});
    }
  }
  return scenes;
}

}  // namespace dualmic::tool
