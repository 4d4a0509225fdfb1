#include "health/symptoms.h"

namespace dualmic::health {
namespace {

constexpr float clear_excess_db = 6;
constexpr float chance_change_db = 2;  // what steady noise does from block to block
constexpr float largest_movement_db = 6;
constexpr float rumble_db = 9;
constexpr float rumble_coherence = 0.3F;

float movement(const Band& band, int channel) {
  return band.audible ? clamp(std::abs(band.change_db[channel]) - chance_change_db, 0, largest_movement_db)
                      : 0;
}

class SecondGreatest {
public:
  void add(float value) {
    second_ = max(second_, min(first_, value));
    first_ = max(first_, value);
  }
  float value() const { return second_; }

private:
  float first_ = 0;
  float second_ = 0;
};

// From -1 to 1: how much of the talker's advantage this channel should have now.
float share_of_advantage(int channel, const Arrival& arrival, const Expectation& expectation) {
  if (!expectation.two_sided) {
    return channel == expectation.primary ? 1 : 0;
  }
  const float lead = channel == 0 ? arrival.delay : -arrival.delay;
  return clamp(2 * lead / expectation.travel_time.value_or(1), -0.5F, 1);
}

}  // namespace

Symptoms Symptoms::of(int channel, const Comparison& comparison, const Expectation& expectation) {
  const auto& bands = comparison.bands();
  const auto excess_in = [&](int b) { return bands[b].level_db[channel] - bands[b].level_db[1 - channel]; };
  const float share = share_of_advantage(channel, comparison.arrival(), expectation);
  Symptoms result;
  SecondGreatest excess;
  SecondGreatest unexplained;
  float clear_bands = 0;
  for (int b = 0; b < band_count; ++b) {
    const Band& band = bands[b];
    if (!band.audible) {
      continue;
    }
    const float advantage = expectation.advantage_db[b];
    excess.add(excess_in(b));
    unexplained.add(excess_in(b) - (share == 0 ? max(-advantage, 0) : share * max(advantage, 0)));
    result.movement_db += b > 0 ? movement(band, channel) / (band_count - 1) : 0;
    if (excess_in(b) > clear_excess_db) {
      const float weight = 1 / ++clear_bands;
      result.excess_coherence = mix(result.excess_coherence, band.coherence, weight);
      result.excess_movement_db = mix(result.excess_movement_db, movement(band, channel), weight);
      result.other_movement_db = mix(result.other_movement_db, movement(band, 1 - channel), weight);
    }
  }
  result.excess_db = excess.value();
  result.unexplained_db = unexplained.value();
  result.rumbling = bands[0].audible && excess_in(0) > rumble_db && bands[0].coherence < rumble_coherence &&
                    excess_in(1) > clear_excess_db / 2 &&
                    excess_in(0) > excess_in(band_count - 1) + clear_excess_db;
  return result;
}

}  // namespace dualmic::health
