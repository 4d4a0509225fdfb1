#pragma once

#include "profile/profile.h"

namespace dualmic {

// Where a talker is, relative to two omnidirectional microphones.
struct Geometry {
  double spacing;  // metres
  double degrees;  // 0 along the axis on the primary's side, 90 broadside
  double metres = 0.6;
  double degrees_deviation = 8;
  double reverberant_share = 0.22;  // of the talker's power at the primary microphone
  double shadow_db = 0;             // what a head or a body takes from the secondary at high frequencies
};

// The RTF of a spherical wave from an uncertain angle, mixed with a diffuse field.
RtfStatistics statistics_at(const Geometry& geometry, double hz);

// The 1 - a of a capsule whose pattern is a + (1 - a) cos(angle), with a = `pattern` in the treble. In a
// small body it loses directivity below `corner_hz`.
double dipole_share(double pattern, double corner_hz, double hz);

}  // namespace dualmic
