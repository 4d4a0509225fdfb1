#pragma once

#include "mask/neural/listener.h"

namespace dualmic::learned {

// With no prior from the user, a voice that is about as loud as the talker has been has an equal claim, so
// it is kept from its first syllable, before the learned prior has moved.
class Rival {
public:
  explicit Rival(const Framing& framing);

  void admit(const Verdict& verdict, const Row& magnitude, std::array<BandGains, band_count>& gains);

private:
  float attack_rate_, talker_release_rate_, rival_release_rate_;
  float talker_level_ = 0;
  float rival_level_ = 0;
};

}  // namespace dualmic::learned
