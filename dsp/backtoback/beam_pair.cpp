#include "backtoback/beam_pair.h"

namespace dualmic::backtoback {
namespace {

// A talker who is this much louder in their own beam than in the other stands clear of the noise model.
constexpr float clear_contrast_db = 6;

void store(const BeamDesign& design, int k, Beam& beam) {
  beam.rtf.set(k, design.rtf);
  beam.canceller.set(k, design.canceller);
  beam.leak[k] = design.leak;
}

}  // namespace

BeamPair::BeamPair(const Framing& framing, Profile profile)
    : framing_(framing),
      profile_(std::move(profile)),
      beams_{Beam(framing.bins()), Beam(framing.bins())},
      contrast_(framing.bins()) {}

void BeamPair::update(const Settings& settings) {
  const DesignSettings wanted = DesignSettings::from(settings);
  if (wanted == designed_for_) {
    return;
  }
  designed_for_ = wanted;
  for (int k = 0; k < framing_.bins(); ++k) {
    const auto [front, rear] = design_beams(profile_, wanted, k * framing_.bin_hz());
    store(front, k, beams_.front);
    store(rear, k, beams_.rear);
    const float crosstalk =
        std::sqrt(norm(rear.response(front.rtf, {1, 0})) * norm(front.response(rear.rtf, {1, 0})));
    contrast_[k] =
        clamp(static_cast<float>(-db_from_power(crosstalk + tiny_power)) / clear_contrast_db, 0, 1);
  }
}

void BeamPair::form(const Spectrum& front_microphone, const Spectrum& rear_microphone) {
  for_each_bin(framing_.bins(), [&](int k) {
    const Complex front = front_microphone[k];
    const Complex rear = rear_microphone[k];
    beams_.front.form(k, front, rear);
    beams_.rear.form(k, rear, front);
  });
}

}  // namespace dualmic::backtoback
