#include "engine/learned_chain.h"

namespace dualmic {

using mvdr::Voices;

LearnedChain::LearnedChain(const Framing& framing, bool two_sided)
    : bins_(framing.speech_bins()),
      two_sided_(two_sided),
      aim_(bins_),
      silence_(bins_),
      maps_(shared_table<neural::BandMaps>(framing)),
      network_(framing),
      presence_features_(framing),
      selector_(framing),
      presence_(framing.bins()),
      beamformer_(framing, bins_, mvdr::tracking_with_network),
      gain_features_(framing),
      gains_(bins_),
      treble_gain_(framing) {}

void LearnedChain::update(const mvdr::Tuning& tuning, double max_attenuation) {
  voices_ = tuning.voices;
  floor_ = static_cast<float>(amplitude_from_db(-max_attenuation));
  beamformer_.update(tuning);
}

void LearnedChain::aim(const Prior* given) {
  if (given != nullptr) {
    aim_.copy_from(*given);
  }
  beamformer_.aim(given);
  presence_features_.forget_aim();
  selector_.forget();
}

void LearnedChain::adjust_aim(const Prior& given) {
  aim_.copy_from(given);
  beamformer_.adjust_aim(given);
}

void LearnedChain::process(const Spectrum& y1, const Spectrum* y2, Hints hints, Filter& filter) {
  const bool pair = y2 != nullptr;
  const Spectrum& second = pair ? *y2 : silence_;
  const neural::Selection& selection = estimate_presence(y1, second, pair, hints.spatial_probability);
  // With one microphone the beam is not used, but its estimate of the noise is.
  const Beam& beam = hints.tracker != nullptr ? beamformer_.steer(y1, second, *hints.tracker)
                                              : beamformer_.steer(y1, second, presence_);
  const float* band_gain =
      estimate_gains({y1, second, pair, beam, beamformer_.noise(), beamformer_.prior()}, selection);
  compose_filter(bins_, beam, gains_.gain, gains_.beam_share, floor_, filter);
  treble_gain_.extend(band_gain, y1, floor_, filter);
}

const neural::Selection& LearnedChain::estimate_presence(const Spectrum& y1, const Spectrum& y2, bool pair,
                                                         const Bins* spatial) {
  // One microphone cannot tell where a voice is.
  const bool aimed = voices_ == Voices::aimed && pair;
  const neural::Request request{.voices = aimed || voices_ == Voices::nearest ? voices_ : Voices::all,
                                .aim = aimed ? &aim_ : nullptr,
                                .two_sided = aimed && two_sided_};
  presence_features_.compute(y1, y2, pair, request, spatial);
  const auto& masks =
      network_.presence(presence_features_.signal(), presence_features_.aim(), presence_features_.frame());
  const neural::Selection& selection = selector_.select(masks, presence_features_.levels(), request);

  maps_->to_bins.apply<1>({selection.talker.values, 0}, {presence_.talker.data(), 0});
  for_each_bin(bins_, [this](int k) {
    const float talker = presence_.talker[k];
    const float rest = max(1 - square(talker), 0);
    presence_.voice[k] = talker;  // the selector has already said which voices may become the talker
    presence_.noise[k] = rest * square(rest);
  });
  return selection;
}

// Returns the gain of each band.
const float* LearnedChain::estimate_gains(const neural::BeamEvidence& evidence,
                                          const neural::Selection& selection) {
  const auto& outputs =
      network_.gain(gain_features_.compute(evidence, presence_features_.levels(), selection));
  maps_->to_bins.apply<1>({outputs[0], 0}, {gains_.gain.data(), 0});
  if (evidence.pair) {
    maps_->to_bins.apply<1>({outputs[1], 0}, {gains_.beam_share.data(), 0});
  } else {
    gains_.beam_share.fill(0);
  }
  return outputs[0];
}

}  // namespace dualmic
