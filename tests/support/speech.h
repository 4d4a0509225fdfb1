// Real speech from Debian's packages. The network was trained on none of it.
#pragma once

#include <glib.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "tools/analysis/resample.h"

namespace dualmic::test {

inline offline::Mono recording(const std::string& name, int rate, int recorded_rate = 16000) {
  const gsize header_bytes = name.ends_with(".wav") ? 44 : 0;
  const std::string path = "/usr/share/" + name;
  g_autofree gchar* bytes = nullptr;
  gsize size = 0;
  g_autoptr(GError) error = nullptr;
  g_file_get_contents(path.c_str(), &bytes, &size, &error);
  g_assert_no_error(error);
  offline::Mono samples((size - header_bytes) / 2);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    std::int16_t sample = 0;
    std::memcpy(&sample, bytes + header_bytes + 2 * i, 2);
    samples[i] = static_cast<float>(GINT16_FROM_LE(sample)) / 32768;
  }
  return rate == recorded_rate ? samples : offline::resample(samples, recorded_rate, rate);
}

// LibriVox readings by one man, of 7.1, 6.1, 5.3, 3.3 and 3.0 seconds.
inline offline::Mono sentence(int index, int rate = 16000) {
  constexpr std::array numbers{"0870", "0920", "0890", "0930", "0880"};
  return recording(std::string("pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-") +
                       numbers.at(index % numbers.size()) + ".wav",
                   rate);
}

// Somebody else names playing cards, for 1.1, 2.0, 1.5, 1.6 and 3.5 seconds.
inline offline::Mono other_voice(int index, int rate = 16000) {
  return recording("pocketsphinx/test/data/cards/00" + std::to_string(1 + index % 5) + ".wav", rate);
}

// A woman names loudspeakers, for 5.7 seconds. Only this recording holds sound above 8 kHz.
inline offline::Mono full_band_voice(int rate) {
  offline::Mono all;
  for (const std::string name : {"Side_Left", "Front_Center", "Rear_Right", "Side_Right"}) {
    const offline::Mono words = recording("sounds/alsa/" + name + ".wav", rate, 48000);
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

// Four seconds each of five recordings, at 16 kHz: men and women, reading and speaking.
inline std::vector<offline::Mono> people() {
  constexpr std::size_t frames = 4UL * 16000;
  std::vector all{sentence(1), full_band_voice(16000), recording("codec2/raw/speech_orig_16k.wav", 16000),
                  recording("pocketsphinx/test/data/numbers.raw", 16000), other_voice(4)};
  for (offline::Mono& person : all) {
    person.resize(frames);
  }
  return all;
}

}  // namespace dualmic::test
