// The directivity of a back-to-back device, from measurements (section 3 of the back-to-back paper).
#pragma once

#include <complex>
#include <map>

#include "profile/profile.h"

namespace dualmic::offline {

// What the two microphones make of one source at one frequency.
struct ResponsePair {
  std::complex<double> front, rear;
};

// Gathers responses in any order.
class DirectivityBuilder {
public:
  // Any finite angle will do. A second value for a point throws Error, unless it is the same or its angle
  // is a whole turn away.
  void add(double degrees, double hz, ResponsePair response);

  // Takes out the loudspeaker's response and its distance: the front microphone has unit gain ahead, and the
  // microphone that faces the source has no phase. Throws Error for a gap in the grid, if the front or the
  // rear has not been measured, or if a microphone is dead.
  Directivity finish() const;

private:
  struct Entry {
    double given_degrees;
    ResponsePair response;
  };
  std::map<double, std::map<double, Entry>> by_frequency_;
};

// The distance in metres that the delays ahead and behind imply; 0 if they do not tell.
double acoustic_spacing(const Directivity& directivity);

}  // namespace dualmic::offline
