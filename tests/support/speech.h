// Real speech, from Debian's pocketsphinx-testdata, with nothing above 8 kHz.
#pragma once

#include <glib.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "tools/analysis/resample.h"

namespace dualmic::test {

inline offline::Mono recording(const std::string& name, int rate) {
  constexpr gsize header_bytes = 44;
  constexpr int recorded_rate = 16000;
  const std::string path = "/usr/share/pocketsphinx/test/data/" + name + ".wav";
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
  return recording(
      std::string("librivox/sense_and_sensibility_01_austen_64kb-") + numbers.at(index % numbers.size()),
      rate);
}

// Somebody else names playing cards, for 1.1, 2.0, 1.5, 1.6 and 3.5 seconds.
inline offline::Mono other_voice(int index, int rate = 16000) {
  return recording("cards/00" + std::to_string(1 + index % 5), rate);
}

}  // namespace dualmic::test
