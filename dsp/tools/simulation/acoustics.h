// Impulse responses of a two-microphone device. The microphones lie on the x axis, the primary at +x.
#pragma once

#include "tools/analysis/audio.h"
#include "tools/simulation/random.h"

namespace dualmic::offline {

struct Device {
  static constexpr Device omnis(double spacing) { return {spacing, 1, 1}; }
  static constexpr Device back_to_back(double spacing = 0.0096) { return {spacing, 0.87, 0.67}; }

  double spacing;  // metres
  // The a of each microphone's pattern a + (1 - a) cos(angle); they face away from each other. In a small
  // body, capsules lose their directivity at low frequencies.
  double low_pattern;
  double high_pattern;
  double pattern_corner_hz = 400;
};

struct Place {
  double degrees;  // 0 along the axis on the primary's side, 90 broadside
  double metres;   // from the middle of the device
};

struct Room {
  static Room free_field() { return {}; }
  // From a booth to a hall, as suits the reverberation time, with the device anywhere away from the walls.
  static Room random(double t60, Random& random);

  // Moves the walls back to this distance from the device, where they are nearer.
  void make_room(double metres);

  double t60 = 0;  // seconds
  double size[3] = {};
  double device_at[3] = {};
  double device_turn = 0;  // radians about the vertical
};

// Image sources for the early reflections, then a random diffuse tail. The direct sound has unit gain at
// the middle of the device.
Stereo point_response(const Device& device, const Room& room, Place place, int rate, Random& random);

// A far source that is heard only as reverberation, from all directions.
Stereo diffuse_response(const Device& device, int rate, Random& random);

}  // namespace dualmic::offline
