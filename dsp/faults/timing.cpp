#include "faults/timing.h"

#include <numbers>

#include "faults/symptoms.h"

namespace dualmic::faults {
namespace {

constexpr float faint_arrival = 0.2F;
constexpr float clear_arrival = 0.35F;
constexpr float close_lead_seconds = 1.5e-4F;
constexpr float spoken_change_db = 3;
constexpr float same_place_seconds = 6e-5F;
constexpr float other_place_seconds = 9e-5F;
// Between microphones this close, the bass of every sound is in phase.
constexpr float short_travel_seconds = 4e-4F;
// Between microphones further apart than this, too little of the echo is coherent to tell anything.
constexpr float long_travel_seconds = 6e-4F;
constexpr float echoless_coherence = 0.985F;
constexpr float usual_travel_seconds = 3e-4F;

// Sound that bends round a body takes longer than the spacing suggests.
float longest_delay(const Expectation& expectation) {
  return max(1.25F * expectation.travel_time.value_or(1) + 2e-5F,
             expectation.two_sided ? Expectation::longest_capsule_delay : 0);
}

// Over the frequencies at which diffuse sound is coherent.
BassArrival bass_arrival(const Comparison& comparison, const Expectation& expectation) {
  const float travel_time =
      max(expectation.travel_time.value_or(usual_travel_seconds), std::abs(comparison.arrival().delay));
  const float hz_per_radian = 1 / (2 * std::numbers::pi_v<float> * travel_time);
  return comparison.bass_arrival(0.25F * hz_per_radian, 1.6F * hz_per_radian);
}

}  // namespace

void Timing::weigh(const Comparison& comparison, const Expectation& expectation) {
  const Arrival& arrival = comparison.arrival();
  const auto& bands = comparison.bands();
  const int primary = expectation.primary;
  const float lead = arrival.lead(primary);
  const auto is_close_to = [&](int channel) {
    return std::abs(arrival.strength) > faint_arrival && arrival.lead(channel) > close_lead_seconds &&
           bands[1].excess_db(channel) + bands[3].excess_db(channel) >
               2 * (channel == primary ? balanced_db : imbalanced_db);
  };
  if (expectation.may_be_close) {
    close_talker_.weigh(is_close_to(primary) ? 0.5F
                                             : comparison.within(is_close_to(1 - primary) ? -0.5F : -60.0F));
    // Speech comes and goes, unlike a fan or a tap beside the secondary.
    const bool spoken =
        is_close_to(1 - primary) && std::abs(bands[1].change_db[1 - primary]) > spoken_change_db;
    swapped_.weigh(comparison.within(is_close_to(primary)       ? -0.15F
                                     : spoken && !close_talker_ ? 0.3F
                                                                : -20.0F));
  } else {
    close_talker_ = swapped_ = {};
  }

  const bool clear = std::abs(arrival.strength) > clear_arrival;
  const float shift = std::abs(lead - expectation.talker_delay);
  from_talker_ = clear && (expectation.two_sided ? std::abs(lead) < longest_delay(expectation)
                                                 : shift < same_place_seconds);
  from_elsewhere_ = clear && shift > other_place_seconds;
  from_broadside_ = clear && std::abs(lead) < close_lead_seconds;
  talker_found_.weigh(from_talker_ && arrival.strength > 0.5F ? comparison.within(0.4F) : 0);

  weigh_polarity(comparison, expectation);
  weigh_lateness(comparison, expectation);
  for (Suspicion* suspicion : {&inverted_, &swapped_, &late_.front(), &late_.back()}) {
    suspicion->pass(comparison.block_seconds());
  }
}

void Timing::weigh_polarity(const Comparison& comparison, const Expectation& expectation) {
  const Arrival& arrival = comparison.arrival();
  const float bass = (comparison.bands()[0].correlation + comparison.bands()[1].correlation) / 2;
  const bool small = expectation.travel_time.value_or(1) < short_travel_seconds;
  if (small && std::abs(bass) > 0.7F && (bass > 0 || arrival.strength < 0)) {
    inverted_.weigh(comparison.within(bass < 0 ? 0.09F : -0.09F));
  } else if (bass < -0.85F && !inverted_ && std::abs(arrival.delay) < close_lead_seconds) {
    // The arrival lags a few blocks behind, and says that this source should be in phase.
    inverted_.weigh(comparison.within(0.09F));
  } else if (std::abs(arrival.strength) > max(faint_arrival, 1.5F * arrival.opposite)) {
    inverted_.weigh(comparison.within(arrival.strength < 0 ? 0.14F : -0.14F));
  } else if (!inverted_) {
    inverted_.weigh(comparison.within(-1));
  }
}

// A delay that the spacing allows could be a source off to one side. But a room's echoes come from all
// round and pull the bass of such a source back towards no delay, while a late channel delays them too.
float Timing::evidence_of_shift(const Comparison& comparison, const Expectation& expectation) const {
  const BassArrival bass = bass_arrival(comparison, expectation);
  const float delay = comparison.arrival().delay;
  if (bass.coherence > echoless_coherence || std::abs(delay) < other_place_seconds) {
    return comparison.within(-2);
  }
  const float share_in_bass = clamp(1 + bass.extra_delay / delay, 0.6F, 1.1F);
  return talker_found_ ? comparison.within(0.035F) * (share_in_bass - 0.92F)
                       : comparison.within(0.03F) * (share_in_bass - 0.87F);
}

void Timing::weigh_lateness(const Comparison& comparison, const Expectation& expectation) {
  const Arrival& arrival = comparison.arrival();
  const float shift = arrival.delay - (expectation.primary == 0 ? 1.0F : -1.0F) * expectation.talker_delay;
  const bool echo_tells = !expectation.two_sided && !expectation.may_be_close &&
                          expectation.travel_time.value_or(0) < long_travel_seconds;
  for (const int channel : {0, 1}) {
    Suspicion& late = late_[channel];
    if (!expectation.directed || swapped_ || (close_talker_ && channel != expectation.primary)) {
      late = {};
    } else if (std::abs(arrival.strength) <= clear_arrival) {
      continue;
    } else if (arrival.lead(1 - channel) > longest_delay(expectation)) {
      late.weigh(comparison.within(0.17F));
    } else if (from_elsewhere_ && echo_tells && (shift > 0) == (channel == 1)) {
      late.weigh(evidence_of_shift(comparison, expectation) * (late ? 0.3F : 1));
    } else {
      // While a channel is late, another source can seem to be at the talker's place, but not in the bass.
      const bool cleared =
          !late || (from_talker_ &&
                    std::abs(bass_arrival(comparison, expectation).extra_delay) < same_place_seconds / 2);
      late.weigh(comparison.within(cleared ? -0.4F : -4.0F));
    }
  }
}

}  // namespace dualmic::faults
