#include "tools/training/simulated_device.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.h"
#include "core/fast_math.h"
#include "profile/built_in.h"
#include "tools/analysis/calibration.h"

namespace dualmic::training {
namespace {

using offline::Device;
using offline::Room;

constexpr double at_the_ear_metres = 0.25;
constexpr double within_reach_metres = 0.85;

// A unit tap at `delay`, followed by random ones that hold the energy `echoes` squared.
Mono echo_taps(std::size_t count, std::size_t delay, double echoes, Random& random) {
  Mono taps(delay + count);
  taps[delay] = 1;
  for (std::size_t i = 1; i < count; ++i) {
    const auto length = static_cast<double>(count);
    taps[delay + i] =
        static_cast<float>(echoes * std::sqrt(4 / length) * std::exp(-2 * static_cast<double>(i) / length)) *
        random.normal();
  }
  return taps;
}

void filter_channel(Stereo& response, int channel, const Mono& taps, double gain = 1) {
  const Mono dry = response.channel(channel);
  Mono wet(dry.size() + taps.size());
  for (std::size_t tap = 0; tap < taps.size(); ++tap) {
    const auto weight = static_cast<float>(gain * taps[tap]);
#pragma omp simd
    for (std::size_t i = 0; i < dry.size(); ++i) {
      wet[i + tap] += weight * dry[i];
    }
  }
  for (std::size_t i = 0; i < dry.size(); ++i) {
    response.at(i, channel) = wet[i];
  }
}

// Walls and air take the treble first, and a mouth sends less of it to the walls. How much sound the room
// returns at all also depends on which way the talker faces. `room` draws the same numbers for all
// places in one room.
void shape_reverberation(Stereo& response, bool across_hall, Random room, Random& random) {
  constexpr std::size_t first = samples_in(offline::response_lead_seconds + 0.002);
  const auto gain = static_cast<float>(
      amplitude_from_db(across_hall ? random.uniform(0, 13) : room.uniform(-3, 1.5) + random.uniform(-1, 1)));
  const auto first_share = static_cast<float>(room.chance(0.4) ? 1 : room.uniform(0.6, 1));
  const auto last_share = first_share * static_cast<float>(room.chance(0.3) ? 1 : room.uniform(0.15, 1));
  std::array<float, 2> low{};
  for (std::size_t i = first; i < response.frames(); ++i) {
    const float progress = min(static_cast<float>(i - first) / samples_in(0.2), 1);
    for (const int channel : {0, 1}) {
      low[channel] = mix(low[channel], response.at(i, channel), mix(first_share, last_share, progress));
      response.at(i, channel) = gain * low[channel];
    }
  }
}

// The pair cannot tell one side of its axis from the other.
double folded(double degrees) { return std::abs(std::remainder(degrees, 360)); }

}  // namespace

SimulatedDevice::SimulatedDevice(const Sources& sources, Random& random) : sources_(&sources) {
  const double kind = random.uniform();
  degrees_spread_ = random.chance(0.85) ? random.uniform(3, 14) : random.uniform(14, 30);
  scattering_ = random.chance(0.35) ? 0 : random.log_uniform(0.03, 0.45);
  if (kind < 0.15) {
    kind_ = Kind::back_to_back;
    device_ = {random.chance(0.55) ? 0.0096 : random.log_uniform(0.006, 0.03), random.uniform(0.7, 0.97),
               random.uniform(0.5, 0.82), random.log_uniform(200, 1500)};
    usual_place_ = {0, random.log_uniform(0.35, 1.6)};
    degrees_spread_ = random.uniform(15, 45);
  } else if (kind < 0.27) {
    kind_ = Kind::close_talk;
    device_ = Device::omnis(random.uniform(0.09, 0.15));
    usual_place_ = {random.uniform(0, 35), device_.spacing / 2 + random.uniform(0.025, 0.09)};
    shadow_ = amplitude_from_db(random.uniform(-6, 0));
    detour_ = random.uniform(0, 8);
    scattering_ = random.log_uniform(0.1, 1);
  } else {
    kind_ = kind < 0.35 ? Kind::measured : (kind < 0.49 ? Kind::narrow : Kind::ordinary);
    device_ =
        Device::omnis(kind_ == Kind::narrow ? random.uniform(0.008, 0.04) : random.log_uniform(0.04, 0.22));
    device_.spacing = kind_ == Kind::measured ? 0.17 : device_.spacing;
    usual_place_ = {random.chance(0.6) ? random.uniform(70, 115) : random.uniform(0, 180),
                    random.chance(0.76) ? random.uniform(0.25, 0.75) : random.uniform(0.8, 2.2)};
  }
  secondary_capsule_ = echo_taps(6, 0, random.log_uniform(0.003, 0.22), random);
  const double mismatch_db = random.chance(0.5) ? 0 : random.uniform(-3, 3) * (random.chance(0.15) ? 2.2 : 1);
  for (float& tap : secondary_capsule_) {
    tap *= static_cast<float>(amplitude_from_db(mismatch_db));
  }
}

Room SimulatedDevice::room(Random& random) const {
  const double kind = random.uniform();
  if (kind < 0.03) {
    return Room::free_field();
  }
  const bool hand_held = kind_ == Kind::close_talk || kind_ == Kind::narrow;
  Room room = Room::random(
      kind < (hand_held ? 0.6 : 0.72) ? random.uniform(0.12, 0.5) : random.uniform(0.5, 1.1), random);
  // Small and bare, like a bathroom or a stairwell.
  const double shrink = random.chance(0.15) ? random.uniform(0.5, 0.8) : 1;
  for (const int axis : {0, 1}) {
    const double scale = std::max(shrink, 1.7 / room.size[axis]);
    room.size[axis] *= scale;
    room.device_at[axis] *= scale;
  }
  return room;
}

Place SimulatedDevice::user_place(bool astray, Random& random) const {
  const double degrees = usual_place_.degrees + degrees_spread_ * random.uniform(-1, 1);
  if (kind_ == Kind::close_talk) {
    return {degrees, usual_place_.metres + random.uniform(-0.008, astray ? 0.06 : 0.012)};
  }
  const double furthest = kind_ == Kind::narrow ? 2 : 4;
  return {degrees, std::min(usual_place_.metres *
                                (astray ? random.uniform(1, furthest) : random.log_uniform(0.7, 1.4)),
                            3.5)};
}

Place SimulatedDevice::other_place(double nearest, double furthest, bool apart, Random& random) const {
  Place place{};
  for (int tries = apart ? 12 : 1; tries > 0; --tries) {
    place = {random.uniform(0, 180), random.log_uniform(nearest, furthest)};
    if (standing(place) == Standing::outside) {
      break;
    }
  }
  return place;
}

SimulatedDevice::Standing SimulatedDevice::standing(Place place) const {
  const double degrees = folded(place.degrees);
  if (kind_ == Kind::back_to_back) {
    return degrees <= 58 ? Standing::inside : (degrees >= 88 ? Standing::outside : Standing::unclear);
  }
  if (kind_ == Kind::close_talk || foreign_profile_) {
    return !foreign_profile_ && place.metres < at_the_ear_metres ? Standing::inside : Standing::outside;
  }
  if (std::ranges::any_of(seats_, [&](Place seat) { return seat.degrees == place.degrees; })) {
    return Standing::inside;
  }
  const double gap = std::abs(degrees - usual_place_.degrees);
  const bool near = place.metres < std::min(within_reach_metres, 1.5 * usual_place_.metres);
  // Microphones this close say more about distance than about direction, once a calibration has shown it.
  const bool behind = kind_ == Kind::narrow && place.metres > std::max(1.0, 2.3 * usual_place_.metres);
  // What the microphones hear of an angle is a delay, so the two classes must not overlap in that.
  const double delay_gap = std::abs(std::cos(radians(degrees)) - std::cos(radians(usual_place_.degrees)));
  if (!behind && (gap <= degrees_spread_ + 4 || (near && gap <= 48 && delay_gap <= 0.64))) {
    return Standing::inside;
  }
  const bool far = place.metres >
                   (usual_place_.metres > within_reach_metres ? 1 : std::max(1.0, 1.9 * usual_place_.metres));
  const bool apart = gap >= degrees_spread_ + 25 && delay_gap > (far ? 0.72 : 0.95);
  return seats_.empty() && (apart || (behind && !profile_.talker.empty())) ? Standing::outside
                                                                           : Standing::unclear;
}

void SimulatedDevice::choose_aim(std::span<const Place> seats, Random& random) {
  has_aim_ = true;
  const double way = random.uniform();
  if (kind_ == Kind::back_to_back) {
    settings_ = Settings::defaults(Method::back_to_back);
    settings_.back_to_back.spatial_filter = random.chance(0.88);
    if (way < 0.25) {
      calibrate(random);
    }
  } else if (way < 0.5 || !seats.empty() || degrees_spread_ > 14) {
    seats_.assign(seats.begin(), seats.end());
    settings_.mic_spacing = random.chance(0.35) ? device_.spacing : 0;
    calibrate(random);
  } else if (kind_ == Kind::close_talk || way > 0.92) {
    profile_ = built_in_profile("close-talk").value_or(Profile{});
    foreign_profile_ = kind_ != Kind::close_talk;
  } else {
    settings_.mic_spacing = device_.spacing * random.uniform(0.92, 1.08);
    settings_.mvdr.direction = std::clamp(usual_place_.degrees + random.uniform(-3, 3), 0.0, 180.0);
  }
}

void SimulatedDevice::calibrate(Random& random) {
  constexpr std::size_t frames = samples_in(4);
  std::vector<Place> places = seats_;
  for (std::size_t takes = (degrees_spread_ > 14 ? 3 : 1) + random.index(seats_.empty() ? 3 : 2); takes > 0;
       --takes) {
    places.push_back(user_place(false, random));
  }
  offline::Calibration calibration;
  const Room usual_room = room(random);
  const bool one_room = random.chance(0.5);
  while (!places.empty()) {
    const Stereo heard = response(one_room ? usual_room : room(random), places.back(), random);
    Mono speech = Sources::utterance(sources_->speakers.draw(random), frames - samples_in(1), random);
    speech.insert(speech.begin(), samples_in(0.6), 0);
    Stereo take = offline::convolve(speech, heard, frames);
    take.add(offline::sensor_noise(rate, frames, random), amplitude_from_db(random.uniform(-60, -38)));
    record(take, random);
    take.scale(0.01);
    try {
      calibration.add_take(take, "take");
      places.pop_back();
    } catch (const Error&) {
      continue;  // a user would be asked for another take
    }
  }
  profile_.talker = calibration.prior();
}

void SimulatedDevice::record(Stereo& sound, Random& random) const {
  const double drift_db = random.uniform(-1, 1) * (random.chance(0.15) ? 2.5 : 1);
  filter_channel(sound, 1, secondary_capsule_, amplitude_from_db(drift_db));
}

Stereo SimulatedDevice::response(const Room& room, Place place, Random& random) const {
  Stereo response;
  if (kind_ == Kind::measured) {
    response = sources_->measured_response(random);
  } else {
    response = offline::point_response(device_, room, place, rate, random);
    shape_reverberation(response, place.metres > across_hall_metres,
                        Random(std::bit_cast<std::uint64_t>(room.t60)), random);
    const bool at_the_ear = kind_ == Kind::close_talk && place.metres < at_the_ear_metres;
    const double echoes = kind_ == Kind::close_talk && !at_the_ear ? scattering_ / 4 : scattering_;
    for (const int channel : {0, 1}) {
      const bool shadowed = at_the_ear && channel == 1;
      Mono taps = echo_taps(shadowed ? 160 : 24, shadowed ? static_cast<std::size_t>(detour_) : 0,
                            at_the_ear && !shadowed ? 0.1 : echoes * random.uniform(0.5, 1), random);
      // Differenced taps leave long waves alone, as a small body does.
      for (std::size_t i = 1; !shadowed && i < taps.size(); ++i) {
        taps[i - 1] -= 0.5F * taps[i];
        taps[i] *= 0.5F;
      }
      filter_channel(response, channel, taps,
                     (shadowed ? shadow_ : 1) * amplitude_from_db(random.uniform(-0.3, 0.3)));
    }
  }
  response.scale(1 / std::sqrt(response.power(0) * static_cast<double>(response.frames())));
  return response;
}

// A real noise field is seldom quite diffuse, and a body lengthens the path between the microphones.
Stereo SimulatedDevice::diffuse_response(Random& random) const {
  Device device = device_;
  device.spacing *= random.chance(0.5) ? 1 : random.log_uniform(0.6, 1.6);
  Stereo response = offline::diffuse_response(device, rate, random);
  if (random.chance(0.5)) {
    response.samples.resize(2 * samples_in(random.uniform(0.03, 0.12)));
  }
  return response;
}

}  // namespace dualmic::training
