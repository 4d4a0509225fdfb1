#include "faults/symptoms.h"

#include <algorithm>

namespace dualmic::faults {
namespace {

constexpr float clear_excess_db = 6;
constexpr float chance_change_db = 2;  // what steady noise does from block to block
constexpr float largest_movement_db = 6;
constexpr float rumble_db = 9;
constexpr float fall_db = 7;
constexpr float leap_db = 10;

using Bands = std::array<Band, band_count>;

float movement(const Band& band, int channel) {
  return clamp(std::abs(band.change_db[channel]) - chance_change_db, 0, largest_movement_db);
}

// The three greatest of some values and zero.
class Greatest {
public:
  void add(float value) {
    third = max(third, min(second, value));
    second = max(second, min(first, value));
    first = max(first, value);
  }

  float first = 0;
  float second = 0;
  float third = 0;
};

// How much louder the geometry can make this channel now.
float explained_db(int channel, const Bands& bands, int band, const Expectation& expectation) {
  const float advantage = expectation.advantage_db[band];
  if (!expectation.two_sided) {
    return max(channel == expectation.primary ? advantage : -advantage, 0);
  }
  constexpr float benefit_of_doubt = 0.3F;
  return advantage * min(expectation.side_of(channel, bands[band]) + benefit_of_doubt, 1);
}

bool rumbles(const Bands& bands, int channel) {
  const Band& bass = bands.front();
  return bass.audible && bass.excess_db(channel) > rumble_db && bass.coherence < incoherent &&
         bands[1].excess_db(channel) > clear_excess_db / 2 &&
         bass.excess_db(channel) > bands.back().excess_db(channel) + clear_excess_db &&
         bass.level_db[channel] > bands.back().level_db[channel] + rumble_db;
}

void classify_excess(const Band& band, int index, int channel, Symptoms& symptoms) {
  const float own = movement(band, channel);
  const float other = movement(band, 1 - channel);
  if (band.coherence > coherent || (band.coherence > incoherent && own > 1 && own >= other)) {
    ++symptoms.shared_bands;
  } else if (own > other + 1) {
    ++symptoms.private_bands;
  } else if (band.coherence < incoherent && (own == 0 || other > own + 1)) {
    ++symptoms.noisy_bands;
    symptoms.masked_bands += static_cast<int>(other > own + 1);
    symptoms.top_noisy_band = index;
  }
}

}  // namespace

Symptoms Symptoms::of(int channel, const Comparison& comparison, const Expectation& expectation) {
  const Bands& bands = comparison.bands();
  Symptoms result;
  Greatest excess;
  Greatest unexplained;
  Greatest fall;
  Greatest leap;
  for (int b = 0; b < band_count; ++b) {
    const Band& band = bands[b];
    if (!band.audible) {
      continue;
    }
    excess.add(band.excess_db(channel));
    const float unexplained_db = band.excess_db(channel) - explained_db(channel, bands, b, expectation);
    unexplained.add(unexplained_db);
    const float drop = min(band.change_db[1 - channel], 0) - band.change_db[channel];
    const float excess_before =
        band.excess_db(channel) - band.change_db[channel] + band.change_db[1 - channel];
    fall.add(excess_before > -2 * imbalanced_db ? drop : 0);
    leap.add(std::abs(excess_before) < balanced_db
                 ? band.change_db[channel] - max(band.change_db[1 - channel], 0)
                 : 0);
    result.movement_db += b > 0 ? movement(band, channel) / (band_count - 1) : 0;
    const bool directivity =
        expectation.two_sided && band.coherence > incoherent && unexplained_db < balanced_db;
    if (band.excess_db(channel) > clear_excess_db && !directivity) {
      classify_excess(band, b, channel, result);
    }
  }
  result.excess_db = excess.second;
  // Directional microphones, which a processor with nothing given may have, can each win a band or two.
  result.unexplained_db = expectation.two_sided || !expectation.directed
                              ? max(unexplained.third, unexplained.second - balanced_db)
                              : unexplained.second;
  result.rumbling = result.shared_bands == 0 && rumbles(bands, channel);
  result.fell = fall.third > fall_db;
  result.leapt = leap.third > leap_db;
  return result;
}

}  // namespace dualmic::faults
