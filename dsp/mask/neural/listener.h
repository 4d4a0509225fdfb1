#pragma once

#include "mask/neural/network.h"

namespace dualmic::learned {

// From 0 to 1 in each band; as in Gains.
struct Verdict {
  const Row& talker;
  const Row& beam_share;
  const Row& voice;
};

// The network and its features, each feeding the other.
struct Listener {
  explicit Listener(const Framing& framing)
      : features(framing), network(static_cast<float>(framing.hop_seconds() / trained_hop_seconds)) {}

  Verdict listen(const Powers& powers, Guidance guidance, bool spatial) {
    const auto& rows = network.step(features.compute(powers, guidance, spatial));
    features.learn(rows[0]);
    return {rows[0], rows[1], rows[2]};
  }

  Features features;
  Network network;
};

}  // namespace dualmic::learned
