#include "tools/analysis/directivity.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/error.h"
#include "core/fast_math.h"

namespace dualmic::offline {
namespace {

constexpr double sector_degrees = 30;  // on each side of the front and of the rear
constexpr double max_gain = 1000;      // over the front microphone ahead

template <class... Parts>
Error error_of(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  return Error(message.str());
}

// From 0 to below 360, rounded so that -0.1 and 359.9 are one angle.
double wrapped(double degrees) {
  return std::fmod(std::round(std::fmod(degrees, 360) * 1e4) + 360e4, 360e4) / 1e4;
}

double distance(double degrees, double other) { return std::abs(std::remainder(degrees - other, 360)); }

double measured_near(const std::set<double>& angles, double wanted) {
  const double nearest =
      std::ranges::min(angles, {}, [wanted](double angle) { return distance(angle, wanted); });
  if (distance(nearest, wanted) > sector_degrees) {
    throw error_of("the beams need an angle within ", sector_degrees, " degrees of ", wanted,
                   ", but the nearest is ", nearest);
  }
  return nearest;
}

// Further digits would only fill the profile.
std::complex<double> rounded(std::complex<double> value) {
  return {std::round(value.real() * 1e6) / 1e6, std::round(value.imag() * 1e6) / 1e6};
}

}  // namespace

void DirectivityBuilder::add(double degrees, double hz, ResponsePair response) {
  const Entry& entry =
      by_frequency_[hz].try_emplace(wrapped(degrees), Entry{degrees, response}).first->second;
  const bool same = entry.response.front == response.front && entry.response.rear == response.rear;
  if (!same && std::abs(entry.given_degrees - degrees) < 180) {
    throw error_of("there are two different values for ", degrees, " degrees at ", hz, " Hz");
  }
}

Directivity DirectivityBuilder::finish() const {
  std::set<double> angles;
  for (const auto& [hz, entries] : by_frequency_) {
    for (const auto& [degrees, entry] : entries) {
      angles.insert(degrees);
    }
  }
  if (angles.empty()) {
    throw Error("there are no measurements");
  }
  const double ahead = measured_near(angles, 0);
  const double behind = measured_near(angles, 180);

  Directivity directivity{.degrees = {angles.begin(), angles.end()}};
  for (const auto& [hz, entries] : by_frequency_) {
    const auto at = [&entries = entries, hz = hz](double degrees) {
      const auto found = entries.find(degrees);
      if (found == entries.end()) {
        throw error_of("there is no value for ", degrees, " degrees at ", hz, " Hz");
      }
      return found->second.response;
    };
    directivity.hz.push_back(hz);
    const double level = std::abs(at(ahead).front);
    if (std::abs(at(behind).rear) * max_gain < level) {
      throw error_of("the rear microphone hears next to nothing from behind at ", hz, " Hz");
    }
    for (const double degrees : angles) {
      const auto [front, rear] = at(degrees);
      if (std::max(std::abs(front), std::abs(rear)) >= max_gain * level) {
        throw error_of("the front microphone hears next to nothing from ahead at ", hz, " Hz");
      }
      const auto scale = std::polar(1 / level, -std::arg(distance(degrees, 0) <= 90 ? front : rear));
      directivity.front_microphone.push_back(rounded(scale * front));
      directivity.rear_microphone.push_back(rounded(scale * rear));
    }
  }
  return directivity;
}

// A phase mismatch between the capsules is the same both ways, and drops out. Directional capsules add
// phase of their own in the bass, so the fit leans on the treble; what it has found so far unwraps the rest.
double acoustic_spacing(const Directivity& directivity) {
  constexpr double lowest_hz = 200;
  constexpr double highest_hz = 8000;
  const std::vector<double>& angles = directivity.degrees;
  const auto nearest = [&](double wanted) {
    return std::ranges::min_element(angles, {}, [=](double angle) { return distance(angle, wanted); }) -
           angles.begin();
  };
  const std::ptrdiff_t ahead = nearest(0);
  const std::ptrdiff_t behind = nearest(180);
  const double span = std::cos(radians(angles[ahead])) - std::cos(radians(angles[behind]));
  double fitted = 0;
  double weight = 0;
  for (std::size_t row = 0; row < directivity.hz.size(); ++row) {
    const auto lead = [&](std::size_t angle) {
      const std::size_t index = row * angles.size() + angle;
      return directivity.front_microphone[index] * std::conj(directivity.rear_microphone[index]);
    };
    if (const double hz = directivity.hz[row]; hz >= lowest_hz && hz <= highest_hz) {
      const double phase_per_metre = span * 2 * std::numbers::pi * hz / speed_of_sound;
      const double expected = weight > 0 ? phase_per_metre * fitted / weight : 0;
      const double surplus = std::arg(lead(ahead) * std::conj(lead(behind)) * std::polar(1.0, -expected));
      fitted += phase_per_metre * (expected + surplus);
      weight += phase_per_metre * phase_per_metre;
    }
  }
  return weight > 0 ? std::round(fitted / weight * 1e4) / 1e4 : 0;
}

}  // namespace dualmic::offline
