#pragma once

#include "profile/profile.h"
#include "settings/settings.h"
#include "tools/training/sources.h"

namespace dualmic::training {

using offline::Place;

// From further than this, a voice may be heard almost by its reverberation alone.
inline constexpr double across_hall_metres = 3.6;

// A made-up device, how it is usually held, and what its user may have told the element.
class SimulatedDevice {
public:
  enum class Kind { ordinary, narrow, close_talk, back_to_back, measured };
  // Whether a voice at some place is what the aim asks for. Aimed examples leave out the unclear ones, but
  // for the user.
  enum class Standing { inside, outside, unclear };

  SimulatedDevice(const Sources& sources, Random& random);

  Kind kind() const { return kind_; }
  offline::Room room(Random& random) const;
  // Where the user usually is, or, if `astray`, further off in the same direction.
  Place user_place(bool astray, Random& random) const;
  // Between these distances. If `apart`, outside the aim, where a few tries find such a place.
  Place other_place(double nearest, double furthest, bool apart, Random& random) const;

  // With unit energy at the primary microphone.
  Stereo response(const offline::Room& room, Place place, Random& random) const;
  Stereo diffuse_response(Random& random) const;
  // Adds the mismatch of the capsules.
  void record(Stereo& sound, Random& random) const;

  // Makes a profile or a direction. `seats` are places that the calibration is to cover beside the user's.
  void choose_aim(std::span<const Place> seats, Random& random);
  bool has_aim() const { return has_aim_; }
  const Settings& aimed_settings() const { return settings_; }
  const Profile& profile() const { return profile_; }
  Standing standing(Place place) const;

private:
  void calibrate(Random& random);

  const Sources* sources_;
  Kind kind_ = Kind::ordinary;
  offline::Device device_{};
  Place usual_place_{};
  double degrees_spread_ = 0;
  double shadow_ = 1;       // the gain of the secondary microphone, for a talker at the primary
  double detour_ = 0;       // and the samples that their sound takes to get round the head
  double scattering_ = 0;   // echoes off the device and the desk
  Mono secondary_capsule_;  // a short response, relative to the primary's

  bool has_aim_ = false;
  bool foreign_profile_ = false;  // that of another kind of device
  std::vector<Place> seats_;
  Settings settings_ = Settings::defaults(Method::mvdr);
  Profile profile_;
};

}  // namespace dualmic::training
