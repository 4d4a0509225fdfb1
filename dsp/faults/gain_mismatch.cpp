#include "faults/gain_mismatch.h"

#include "faults/symptoms.h"

namespace dualmic::faults {
namespace {

constexpr float longest_mean = 60;  // blocks
constexpr float jump_db = 2;
constexpr float start_db = 2.8F;
constexpr float stop_db = 1.8F;
constexpr float learned_db = 3.2F;  // with nothing given, the processor learns this much more by itself
constexpr float step_db = 4;
constexpr float least_accustomed = 8;  // blocks
constexpr float longest_accustomed = 400;
constexpr float largest_db = 16;
constexpr float largest_tilt_db = 5;
// Directivity and hiss also make a difference in level, but they leave capsules this close less coherent.
constexpr float one_wave = 0.75F;
constexpr int first_treble_band = 3;

}  // namespace

void GainMismatch::Level::add(float db) {
  drift_ = count_ > 0 ? mix(drift_, clamp(db - value_, -2 * jump_db, 2 * jump_db), 0.3F) : 0;
  if (std::abs(drift_) > jump_db) {
    count_ = drift_ = 0;
  }
  count_ = min(count_ + 1, longest_mean);
  value_ = mix(value_, db, 1 / count_);
}

void GainMismatch::measure(const Comparison& comparison, const Expectation& expectation) {
  const auto add = [&](Level& level, int first, int last, float least_coherence) {
    float sum = 0;
    float count = 0;
    for (int b = first; b < last; ++b) {
      const Band& band = comparison.bands()[b];
      if (band.audible && band.coherence > least_coherence) {
        const float side = expectation.two_sided ? expectation.side_of(expectation.primary, band) : 1;
        sum += band.excess_db(expectation.primary) - side * expectation.advantage_db[b];
        ++count;
      }
    }
    if (2 * count >= static_cast<float>(last - first)) {
      level.add(sum / count);
    }
  };
  add(bass_, 0, first_treble_band, expectation.two_sided ? one_wave : coherent);
  add(treble_, first_treble_band, band_count, 0);
  if (!bass_.settled()) {
    return;
  }
  // Back to back, this measure can be 4 dB out, and the processor slowly learns the mismatch itself. So
  // only a step is made up.
  const float size = std::abs(bass_.value() - accustomed_db_);
  const float tolerance = !expectation.directed                   ? learned_db
                          : expectation.two_sided && !correcting_ ? step_db
                                                                  : 0;
  correcting_ = size > (correcting_ ? stop_db : start_db) + tolerance && size < largest_db &&
                (!expectation.two_sided || accustomed_count_ >= least_accustomed);
  // A step may also be a finger, which this measure is too coarse to rule out.
  enough_ = expectation.two_sided
                ? size < start_db + step_db && !correcting_ && std::abs(bass_.value()) < largest_db
                : correcting_;
  if (expectation.two_sided) {
    // A correction fades no faster than the processor can take it over.
    accustomed_count_ = correcting_ ? longest_accustomed : min(accustomed_count_ + 1, longest_accustomed);
    accustomed_db_ = mix(accustomed_db_, bass_.value(), 1 / accustomed_count_);
  }
}

bool GainMismatch::corrects_all() const {
  return enough_ && treble_.settled() && std::abs(treble_.value() - bass_.value()) < largest_tilt_db;
}

}  // namespace dualmic::faults
