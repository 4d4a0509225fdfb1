// Eqs. 13 and 14 of the back-to-back paper: how far the spatial filter is from the ideal Wiener gain.
#pragma once

#include <vector>

#include "core/bins.h"
#include "core/framing.h"
#include "profile/profile.h"
#include "settings/settings.h"
#include "tools/analysis/scene_reader.h"

namespace dualmic::offline {

// Means over frames and bins.
struct SplitError {
  double training;  // the first 80 % of each scene
  double held_out;  // the rest
};

class WienerError {
public:
  // The settings and the profile fix the framing, the beams and the look.
  WienerError(const Settings& settings, Profile profile, int rate);

  // It has the rate given above. Throws Error for a scene too short or silent to learn from.
  void add_scene(const SceneReader& read);

  // Runs the element's spatial filter over every scene, on all cores. Needs at least one scene.
  SplitError measure(const Settings& settings) const;

private:
  struct Example {
    Spectrum front, rear;  // the microphones
    Bins wiener_gain;
  };
  using Examples = std::vector<Example>;

  SplitError sum_over(const Examples& scene, const Settings& settings) const;

  Settings settings_;
  Profile profile_;
  Framing framing_;
  std::vector<Examples> scenes_;
};

}  // namespace dualmic::offline
