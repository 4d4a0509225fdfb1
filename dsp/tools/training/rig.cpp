#include "tools/training/rig.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/fast_math.h"
#include "profile/built_in.h"
#include "settings/parameters.h"
#include "tools/analysis/calibration.h"

namespace dualmic::training {
namespace {

using offline::Device;
using offline::Place;
using offline::Room;

constexpr double at_the_ear_metres = 0.2;
// Frame duration and overlap.
constexpr std::array other_framings{std::pair{0.016, 0.5},     std::pair{0.016, 0.5},
                                    std::pair{0.02, 0.5},      std::pair{0.025, 0.75},
                                    std::pair{0.048, 2 / 3.0}, std::pair{0.064, 0.75}};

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

}  // namespace

Rig::Rig(const Sources& sources, Random& random) {
  choose_device(random);
  choose_settings(sources, random);
}

void Rig::choose_device(Random& random) {
  const double kind = random.uniform();
  degrees_spread_ = random.uniform(3, 14);
  scattering_ = random.chance(0.4) ? 0 : random.log_uniform(0.03, 0.35);
  if (kind < 0.22) {
    kind_ = Kind::back_to_back;
    device_ = {random.chance(0.6) ? 0.0096 : random.uniform(0.006, 0.02), random.uniform(0.72, 0.94),
               random.uniform(0.52, 0.76), random.log_uniform(200, 1000)};
    usual_place_ = {0, random.log_uniform(0.4, 1.4)};
    degrees_spread_ = random.uniform(15, 30);
    scattering_ /= 2;
  } else if (kind < 0.38) {
    kind_ = Kind::close_talk;
    device_ = Device::omnis(random.uniform(0.09, 0.15));
    usual_place_ = {random.uniform(0, 35), device_.spacing / 2 + random.uniform(0.025, 0.09)};
    shadow_ = amplitude_from_db(random.uniform(-5, 0));
    detour_ = random.uniform(0, 6);
    scattering_ = random.log_uniform(0.1, 1);
  } else {
    kind_ = kind < 0.57 ? Kind::narrow : Kind::ordinary;
    device_ =
        Device::omnis(kind_ == Kind::narrow ? random.uniform(0.012, 0.04) : random.log_uniform(0.04, 0.2));
    usual_place_ = {random.chance(0.6) ? random.uniform(70, 115) : random.uniform(0, 180),
                    random.chance(0.82) ? random.uniform(0.28, 0.8) : random.uniform(0.8, 2.2)};
  }
  secondary_capsule_ = echo_taps(6, 0, random.log_uniform(0.003, 0.08), random);
  secondary_capsule_[0] =
      static_cast<float>(amplitude_from_db(random.chance(0.3) ? random.uniform(-3, 3) : 0));
}

void Rig::choose_settings(const Sources& sources, Random& random) {
  const bool back_to_back = kind_ == Kind::back_to_back && random.chance(0.92);
  settings_ = Settings::defaults(back_to_back ? Method::back_to_back : Method::mvdr);
  settings_.post_filter = PostFilterKind::learned;
  if (random.chance(0.08)) {
    const std::size_t choice = random.index(other_framings.size());
    settings_.frame_duration = other_framings[choice].first;
    settings_.overlap = other_framings[choice].second;
  }
  one_microphone_ = random.chance(0.08);
  const double told = random.uniform();
  prior_given_ = !one_microphone_ && (back_to_back || told < 0.58);
  if (back_to_back) {
    set_parameter(settings_, "spatial-filter", random.chance(0.85) ? "true" : "false");
  } else if (random.chance(0.08)) {
    settings_.mvdr.rtf_estimator = static_cast<mvdr::RtfEstimatorKind>(1 + random.index(4));
  } else if (random.chance(0.02)) {
    settings_.mvdr.noise_estimator = mvdr::NoiseEstimatorKind::mc_spp;
  }

  if (!prior_given_ || (back_to_back && told > 0.5)) {
    return;
  }
  if (told > 0.14 || kind_ == Kind::back_to_back) {
    calibrate(sources, random);
  } else if (kind_ == Kind::close_talk) {
    profile_ = built_in_profile("close-talk").value_or(Profile{});
  } else {
    settings_.mic_spacing = device_.spacing * random.uniform(0.9, 1.1);
    settings_.mvdr.direction = std::clamp(usual_place_.degrees + random.uniform(-6, 6), 0.0, 180.0);
  }
}

void Rig::calibrate(const Sources& sources, Random& random) {
  constexpr std::size_t frames = samples_in(5);
  offline::Calibration calibration;
  for (std::size_t takes = 1 + random.index(6); takes > 0;) {
    const Stereo heard = response(room(random), talker_place(false, random), random);
    offline::Scene take =
        offline::quiet_scene(offline::convolve(sources.speech(frames, random), heard, frames));
    take.add_noise(offline::sensor_noise(rate, frames, random), random.uniform(35, 60));
    Stereo recording = take.mixture();
    record(recording, random);
    recording.scale(0.01);
    try {
      calibration.add_take(recording, "take");
      --takes;
    } catch (const Error&) {
      continue;  // a user would be asked for another take
    }
  }
  profile_.talker = calibration.prior();
}

Room Rig::room(Random& random) const {
  const double kind = random.uniform();
  if (kind < 0.04) {
    return Room::free_field();
  }
  const bool near = kind_ == Kind::close_talk || kind_ == Kind::narrow;
  Room room =
      Room::random(kind < (near ? 0.6 : 0.8) ? random.uniform(0.1, 0.45) : random.uniform(0.45, 1.1), random);
  // Small and bare, like a bathroom or a stairwell.
  const double shrink = random.chance(0.2) ? random.uniform(0.45, 0.8) : 1;
  for (const int axis : {0, 1}) {
    const double scale = std::max(shrink, 1.7 / room.size[axis]);
    room.size[axis] *= scale;
    room.device_at[axis] *= scale;
  }
  return room;
}

Place Rig::talker_place(bool astray, Random& random) const {
  const double degrees = usual_place_.degrees + degrees_spread_ * random.uniform(-1, 1);
  if (kind_ == Kind::close_talk) {
    return {degrees, usual_place_.metres + random.uniform(-0.008, astray ? 0.06 : 0.012)};
  }
  if (astray) {
    return {degrees + random.uniform(-10, 10), std::min(usual_place_.metres * random.uniform(1, 6), 3.5)};
  }
  return {degrees, usual_place_.metres * random.log_uniform(0.7, 1.45)};
}

Place Rig::other_place(Place talker, bool apart, Random& random) const {
  const double metres = std::max(random.uniform(0.8, 2.4), talker.metres * random.uniform(1.4, 2.5));
  if (apart && kind_ == Kind::back_to_back) {
    return {random.uniform(80, 280), random.chance(0.25) ? random.uniform(0.25, 1) : metres};
  }
  const auto distinct = [&](double degrees) {
    const double gap = std::abs(std::cos(radians(degrees)) - std::cos(radians(usual_place_.degrees)));
    return kind_ == Kind::close_talk || gap > (kind_ == Kind::narrow ? 0.6 : 0.45);
  };
  double degrees = random.uniform(0, 180);
  while (apart && !distinct(degrees)) {
    degrees = random.uniform(0, 180);
  }
  return {degrees, apart && prior_given_ && random.chance(0.15) ? random.uniform(0.4, 1) : metres};
}

void Rig::record(Stereo& sound, Random& random) const {
  const double drift_db = random.uniform(-1, 1) * (random.chance(0.15) ? 2.5 : 1);
  filter_channel(sound, 1, secondary_capsule_, amplitude_from_db(drift_db));
}

Stereo Rig::response(const Room& room, Place place, Random& random) const {
  Stereo response = offline::point_response(device_, room, place, rate, random);
  const bool at_the_ear = kind_ == Kind::close_talk && place.metres < at_the_ear_metres + 0.05;
  const double echoes = kind_ == Kind::close_talk && !at_the_ear ? scattering_ / 4 : scattering_;
  // Differenced taps leave long waves alone, as a small body does.
  for (const int channel : {0, 1}) {
    const bool shadowed = at_the_ear && channel == 1;
    Mono taps = echo_taps(shadowed ? 160 : 24, shadowed ? static_cast<std::size_t>(detour_) : 0,
                          at_the_ear && !shadowed ? 0.1 : echoes * random.uniform(0.5, 1), random);
    for (std::size_t i = 1; !shadowed && i < taps.size(); ++i) {
      taps[i - 1] -= 0.5F * taps[i];
      taps[i] *= 0.5F;
    }
    filter_channel(response, channel, taps,
                   (shadowed ? shadow_ : 1) * amplitude_from_db(random.uniform(-0.3, 0.3)));
  }
  response.scale(1 / std::sqrt(response.power(0) * static_cast<double>(response.frames())));
  return response;
}

}  // namespace dualmic::training
