#pragma once

#include "profile/profile.h"
#include "settings/settings.h"
#include "tools/training/sources.h"

namespace dualmic::training {

// A made-up device, how it is usually held, and what its user has told the element.
class Rig {
public:
  Rig(const Sources& sources, Random& random);

  const offline::Device& device() const { return device_; }
  const Settings& settings() const { return settings_; }
  const Profile& profile() const { return profile_; }
  bool prior_given() const { return prior_given_; }
  bool one_microphone() const { return one_microphone_; }

  offline::Room room(Random& random) const;
  // Where the prior expects the talker, or, if `astray`, further off than it expects.
  offline::Place talker_place(bool astray, Random& random) const;
  // Behind `talker`. If `apart`, in a direction that the microphones can tell from the talker's.
  offline::Place other_place(offline::Place talker, bool apart, Random& random) const;
  Stereo response(const offline::Room& room, offline::Place place, Random& random) const;
  // Adds the mismatch of the capsules.
  void record(Stereo& sound, Random& random) const;

private:
  enum class Kind { ordinary, narrow, close_talk, back_to_back };

  void choose_device(Random& random);
  void choose_settings(const Sources& sources, Random& random);
  void calibrate(const Sources& sources, Random& random);

  Kind kind_ = Kind::ordinary;
  offline::Device device_{};
  offline::Place usual_place_{};
  double degrees_spread_ = 0;
  double shadow_ = 1;       // the gain of the secondary microphone, for a talker at the primary
  double detour_ = 0;       // and the samples that their sound takes to get round the head
  double scattering_ = 0;   // echoes off the device and the desk
  Mono secondary_capsule_;  // a short response, relative to the primary's
  Settings settings_{};
  Profile profile_;
  bool prior_given_ = false;
  bool one_microphone_ = false;
};

}  // namespace dualmic::training
