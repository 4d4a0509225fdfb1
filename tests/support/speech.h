// Real speech, from Debian's pocketsphinx-testdata: LibriVox readings by one man.
#pragma once

#include <glib.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "tools/analysis/resample.h"

namespace dualmic::test {

// Sentences of 7.1, 6.1, 5.3, 3.3 and 3.0 seconds, with nothing above 8 kHz.
inline offline::Mono sentence(int index, int rate = 16000) {
  constexpr std::array numbers{"0870", "0920", "0890", "0930", "0880"};
  constexpr gsize header_bytes = 44;
  constexpr int recorded_rate = 16000;
  const std::string path =
      std::string("/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-") +
      numbers.at(index % numbers.size()) + ".wav";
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

}  // namespace dualmic::test
