#include "profile/built_in.h"

#include <array>

#include "profile/geometry.h"

namespace dualmic {
namespace {

struct BuiltIn {
  const char* name;
  const char* description;
  Geometry geometry;
};

constexpr std::array built_ins{
    BuiltIn{built_in_profiles[0],
            "A phone at the ear; the primary microphone is at the bottom",
            {.spacing = 0.13,
             .degrees = 20,
             .metres = 0.12,
             .degrees_deviation = 30,
             .reverberant_share = 0.04,
             .shadow_db = 4}},
    BuiltIn{built_in_profiles[1],
            "A phone held in front of the face; the primary microphone is at the bottom",
            {.spacing = 0.13, .degrees = 105, .metres = 0.38, .reverberant_share = 0.12}},
    BuiltIn{built_in_profiles[2],
            "Microphones 7 cm apart, with the talker in front",
            {.spacing = 0.07, .degrees = 90}},
};

constexpr int points = 481;
constexpr double step_hz = 50;

}  // namespace

std::optional<Profile> built_in_profile(std::string_view name) {
  for (const BuiltIn& built_in : built_ins) {
    if (name == built_in.name) {
      Profile profile{.description = built_in.description, .spacing = built_in.geometry.spacing};
      for (int i = 0; i < points; ++i) {
        profile.talker.push_back(statistics_at(built_in.geometry, i * step_hz));
      }
      return profile;
    }
  }
  return std::nullopt;
}

}  // namespace dualmic
