#pragma once

#include "tools/training/simulated_device.h"

namespace dualmic::training {

inline constexpr std::size_t scene_frames = 1 << 18;  // 16.4 s

struct Span {
  double from, to;  // seconds
};

// One person, at unit power while they speak.
struct Voice {
  enum class Role {
    user,
    guest,      // takes turns with the user
    bystander,  // talks on regardless, further off
  };

  Role role;
  Place place;
  std::vector<Span> turns;
  Stereo heard;
  Mono early;  // at the primary microphone, without late reverberation: what the output should hold
};

// A device in a room, with each sound rendered apart. Rendering is slow, so several examples are mixed from
// one.
struct TrainingScene {
  TrainingScene(const Sources& sources, Random& random);

  SimulatedDevice device;
  bool leaning =
      false;  // an aim has to follow its user aside, which is rare and hard, and so is used more often
  bool chatter = false;                   // the point noise is many people, each in a place
  std::vector<Voice> voices;              // the user first
  Stereo surrounding_noise, point_noise;  // at unit power
  Stereo microphone_noise;                // wind or rumble, which the microphones do not share; may be empty
};

}  // namespace dualmic::training
