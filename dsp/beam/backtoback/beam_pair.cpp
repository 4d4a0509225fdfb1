#include "beam/backtoback/beam_pair.h"

#include <limits>

#include "beam/backtoback/capsule_model.h"

namespace dualmic::backtoback {
namespace {

// A talker who is this much louder in their own beam than in the other stands clear of the noise model.
constexpr float clear_contrast_db = 6;
constexpr float mismatch_step_db = 0.1F;

void store(const BeamDesign& design, int k, Beam& beam) {
  beam.rtf.set(k, design.rtf);
  beam.canceller.set(k, design.canceller);
  beam.leak[k] = design.leak;
}

}  // namespace

void BeamPair::SectorBins::set(int k, const Sector& sector) {
  rtf.set(k, sector.rtf);
  spread.set(k, sector.spread);
  leak[k] = sector.leak;
}

BeamPair::BeamPair(const Framing& framing, Profile profile)
    : framing_(framing),
      profile_(std::move(profile)),
      profile_mismatch_db_(level_difference(square(profile_mismatch(profile_)), 1)),
      designed_mismatch_db_(profile_mismatch_db_),
      mismatch_(framing, profile_mismatch_db_),
      sectors_{SectorBins(framing.bins()), SectorBins(framing.bins())},
      beams_{Beam(framing.bins()), Beam(framing.bins())},
      contrast_(framing.bins()) {}

void BeamPair::update(const Settings& settings) {
  match_capsules_ = settings.back_to_back.match_capsules;
  const DesignSettings wanted = DesignSettings::from(settings);
  if (wanted == settings_) {
    return;
  }
  // Sampling a profile is slow. Its talkers owe nothing to the settings, and no sector to the noise gain.
  const auto shape = [](DesignSettings of) {
    of.max_noise_gain = 0;
    return of;
  };
  const bool only_talkers = profile_.directivity.empty() && !profile_.talker.empty();
  const bool stale = !settings_ || (!only_talkers && shape(wanted) != shape(*settings_));
  settings_ = wanted;
  noise_gain_limit_ = static_cast<float>(power_from_db(wanted.max_noise_gain));
  mismatch_.configure(profile_, wanted);
  if (stale) {
    sample_sectors(wanted);
  }
  design(designed_mismatch_db_);
}

void BeamPair::sample_sectors(const DesignSettings& settings) {
  if (profile_.directivity.empty() && profile_.talker.empty() && profile_.rear_talker.empty()) {
    for_each_bin(framing_.bins(),
                 [this, model = CapsuleModel(settings), bin_hz = static_cast<float>(framing_.bin_hz())](
                     int k) { sectors_.front.set(k, model.sector(static_cast<float>(k) * bin_hz)); });
    sectors_.rear = sectors_.front;
    return;
  }
  for (int k = 0; k < framing_.bins(); ++k) {
    const auto [front, rear] = sectors(profile_, settings, k * framing_.bin_hz());
    sectors_.front.set(k, front);
    sectors_.rear.set(k, rear);
  }
}

void BeamPair::design(float mismatch_db) {
  const auto mismatch = static_cast<float>(amplitude_from_db(mismatch_db));
  designed_mismatch_db_ = mismatch_db;
  designs_ = designs_ % std::numeric_limits<int>::max() + 1;
  rear_weight_ = 1 / square(mismatch);
  for_each_bin(framing_.bins(), [this, gains = sector_gains(profile_, mismatch),
                                 limit = noise_gain_limit_](int k) {
    const auto [front, rear] = design_pair({with_opposite_gain(sectors_.front[k], gains.front),
                                            with_opposite_gain(sectors_.rear[k], gains.rear)},
                                           limit);
    const float crosstalk = norm(rear.response(front.rtf, {1, 0})) * norm(front.response(rear.rtf, {1, 0}));
    store(front, k, beams_.front);
    store(rear, k, beams_.rear);
    contrast_[k] = clamp(level_difference(1, crosstalk) / (2 * clear_contrast_db), 0, 1);
  });
}

void BeamPair::form(const Spectrum& front_microphone, const Spectrum& rear_microphone) {
  if (match_capsules_) {
    mismatch_.observe(front_microphone, rear_microphone);
  }
  const float mismatch_db = match_capsules_ ? mismatch_.db() : profile_mismatch_db_;
  if (std::abs(mismatch_db - designed_mismatch_db_) > mismatch_step_db) {
    design(mismatch_db);
  }
  for_each_bin(bins_, [&](int k) {
    const Complex front = front_microphone[k];
    const Complex rear = rear_microphone[k];
    beams_.front.form(k, front, rear);
    beams_.rear.form(k, rear, front);
  });
}

}  // namespace dualmic::backtoback
