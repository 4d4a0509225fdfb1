#include "tools/simulation/acoustics.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/fast_math.h"

namespace dualmic::offline {
namespace {

using std::numbers::pi;
using Point = std::array<double, 3>;

constexpr double early_seconds = 0.05;
constexpr double tail_arrivals_per_second = 8000;
constexpr double tail_share_of_t60 = 0.75;  // the tail ends 45 dB down
constexpr double far_away = 20;             // metres

double length(const Point& p) { return std::sqrt(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]); }

// Windowed sincs, for delays between samples.
constexpr int pulse_taps = 32;
constexpr int pulse_phases = 512;
using Pulse = std::array<float, pulse_taps>;

const std::vector<Pulse>& pulses() {
  static const std::vector<Pulse> table = [] {
    std::vector<Pulse> result(pulse_phases);
    for (int phase = 0; phase < pulse_phases; ++phase) {
      for (int tap = 0; tap < pulse_taps; ++tap) {
        const double x = pi * (tap + 1 - pulse_taps / 2.0 - (phase + 0.5) / pulse_phases);
        result[phase][tap] = static_cast<float>(std::sin(x) / x * std::pow(std::cos(x / pulse_taps), 2));
      }
    }
    return result;
  }();
  return table;
}

// Collects arrivals as each microphone's pressure and axial velocity, which its pattern then mixes.
class ResponseBuilder {
public:
  ResponseBuilder(const Device& device, int rate, double seconds) : device_(device), rate_(rate) {
    const auto frames = static_cast<std::size_t>((seconds + 3 * response_lead_seconds) * rate);
    pressure_.fill(Mono(frames));
    velocity_.fill(Mono(frames));
  }

  // `gain` and `delay` (seconds after the direct sound) are those at the middle of the device.
  void add(const Point& source, double gain, double delay) {
    const double centre = length(source);
    for (const int channel : {0, 1}) {
      const double facing = channel == 0 ? 1 : -1;
      const double along = facing * source[0] - device_.spacing / 2;
      const double distance = std::max(length({along, source[1], source[2]}), 0.005);
      const double at = (response_lead_seconds + delay + (distance - centre) / speed_of_sound) * rate_;
      const auto first = static_cast<std::ptrdiff_t>(at) + 1 - pulse_taps / 2;
      if (first < 0 || first + pulse_taps > std::ssize(pressure_[channel])) {
        continue;
      }
      const Pulse& pulse = pulses()[static_cast<std::size_t>((at - std::floor(at)) * pulse_phases)];
      const auto level = static_cast<float>(gain * centre / distance);
      const auto cosine = static_cast<float>(along / distance);
#pragma omp simd
      for (int tap = 0; tap < pulse_taps; ++tap) {
        pressure_[channel][first + tap] += level * pulse[tap];
        velocity_[channel][first + tap] += level * cosine * pulse[tap];
      }
    }
  }

  // Arrivals from all directions, whose energy per second is `density` at delay 0 and decays by `t60`.
  void add_tail(double from, double t60, double density, Random& random) {
    const double to = tail_share_of_t60 * t60;
    const double level = std::sqrt(density / tail_arrivals_per_second);
    for (int i = 0; i < (to - from) * tail_arrivals_per_second; ++i) {
      const double delay = random.uniform(from, to);
      const double cosine = random.uniform(-1, 1);
      const double gain = level * random.normal() * std::exp(-3 * std::numbers::ln10 * delay / t60);
      add({far_away * cosine, far_away * std::sqrt(1 - cosine * cosine), 0}, gain, delay);
    }
  }

  Stereo finish() const {
    const std::size_t frames = pressure_[0].size();
    Stereo response{rate_, std::vector<float>(2 * frames)};
    const float corner = smoothing(1.0 / rate_, 1 / (2 * pi * device_.pattern_corner_hz));
    // Microphones pass no DC, of which reflections that are all positive would build up a great deal.
    const float low_cut = smoothing(1.0 / rate_, 1 / (2 * pi * 40));
    for (const int channel : {0, 1}) {
      double low = 0;
      double rumble = 0;
      for (std::size_t i = 0; i < frames; ++i) {
        const double directional = velocity_[channel][i] - pressure_[channel][i];
        low += corner * (directional - low);
        const double sample = pressure_[channel][i] + (1 - device_.low_pattern) * low +
                              (1 - device_.high_pattern) * (directional - low);
        rumble += low_cut * (sample - rumble);
        response.at(i, channel) = static_cast<float>(sample - rumble);
      }
    }
    return response;
  }

private:
  Device device_;
  int rate_;
  std::array<Mono, 2> pressure_, velocity_;
};

Point turned(const Point& p, double angle) {
  return {p[0] * std::cos(angle) - p[1] * std::sin(angle), p[0] * std::sin(angle) + p[1] * std::cos(angle),
          p[2]};
}

struct Image {
  double offset;  // from the device, along one axis
  int bounces;
};

std::vector<Image> images_along(double side, double device, double source_offset, double reach) {
  const double source = std::clamp(device + source_offset, 0.05, side - 0.05);
  const int order = static_cast<int>(reach / side) + 1;
  std::vector<Image> images;
  for (int cell = -order; cell <= order; ++cell) {
    images.push_back({cell * side + (cell % 2 != 0 ? side - source : source) - device, std::abs(cell)});
  }
  return images;
}

void add_reflections(ResponseBuilder& builder, const Room& room, const Point& source, Random& random) {
  const auto& [width, depth, height] = room.size;
  const double volume = width * depth * height;
  const double surface = 2 * (width * depth + depth * height + height * width);
  const double reflection = std::exp(-0.0805 * volume / (surface * room.t60));  // Eyring
  const double direct = length(source);
  const double reach = direct + early_seconds * speed_of_sound;

  const Point in_room = turned(source, room.device_turn);
  std::array<std::vector<Image>, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis] = images_along(room.size[axis], room.device_at[axis], in_room[axis], reach);
  }
  for (const Image& x : axes[0]) {
    for (const Image& y : axes[1]) {
      for (const Image& z : axes[2]) {
        const int bounces = x.bounces + y.bounces + z.bounces;
        const double distance = std::max(length({x.offset, y.offset, z.offset}), direct);
        if (bounces > 0 && distance < reach) {
          builder.add(turned({x.offset, y.offset, z.offset}, -room.device_turn),
                      std::pow(reflection, bounces) * direct / distance,
                      (distance - direct) / speed_of_sound);
        }
      }
    }
  }
  // One image in each room's volume, each falling off with the square of its distance.
  const double density = 4 * pi * speed_of_sound * direct * direct / volume *
                         power_from_db(-60 * direct / speed_of_sound / room.t60);
  builder.add_tail(early_seconds, room.t60, density, random);
}

}  // namespace

Room Room::random(double t60, Random& random) {
  Room room{.t60 = t60, .device_turn = random.uniform(0, 2 * pi)};
  const double side = random.uniform(2.2, 6) + random.uniform(0, 8) * t60;
  room.size[0] = side * random.uniform(0.8, 1.2);
  room.size[1] = side * random.uniform(0.8, 1.2);
  room.size[2] = random.uniform(2.3, 3) + t60;
  room.device_at[0] = room.size[0] * random.uniform(0.25, 0.75);
  room.device_at[1] = room.size[1] * random.uniform(0.25, 0.75);
  room.device_at[2] = random.uniform(0.8, 1.6);
  return room;
}

void Room::make_room(double metres) {
  for (const int axis : {0, 1}) {
    const double beyond = std::max(size[axis] - device_at[axis], metres);
    device_at[axis] = std::max(device_at[axis], metres);
    size[axis] = device_at[axis] + beyond;
  }
}

Stereo point_response(const Device& device, const Room& room, Place place, int rate, Random& random) {
  const bool walls = room.t60 > 0;
  ResponseBuilder builder(device, rate, std::max(walls ? early_seconds : 0.02, tail_share_of_t60 * room.t60));
  const Point source = turned({place.metres, 0, 0}, radians(place.degrees));
  builder.add(source, 1, 0);
  if (walls) {
    add_reflections(builder, room, source, random);
  }
  return builder.finish();
}

Stereo diffuse_response(const Device& device, int rate, Random& random) {
  constexpr double t60 = 0.5;
  ResponseBuilder builder(device, rate, tail_share_of_t60 * t60);
  builder.add_tail(0, t60, 6 * std::numbers::ln10 / t60, random);
  return builder.finish();
}

}  // namespace dualmic::offline
