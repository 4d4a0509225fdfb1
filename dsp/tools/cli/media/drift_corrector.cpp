#include "tools/cli/media/drift_corrector.h"

#include <algorithm>
#include <cmath>

#include "core/fast_math.h"

namespace dualmic::tool {
namespace {

constexpr const char* failure = "the sound cannot be resampled";
// Containers round times to a millisecond, which moves their mean by up to half of that.
constexpr double tolerated_seconds = 0.0006;
constexpr double mean_seconds = 0.25;
constexpr double catch_up_seconds = 1;
constexpr double most_stretch = 0.002;  // a thirtieth of a semitone

}  // namespace

void DriftCorrector::observe(std::int64_t late, int frames) {
  const double seconds = static_cast<double>(frames) / rate_;
  const double off_mean = static_cast<double>(late) / rate_ - mean_late_;
  mean_late_ += off_mean * smoothing(seconds, mean_seconds);
  jitter_ += (std::abs(off_mean) - jitter_) * smoothing(seconds, mean_seconds);
  if (resampler_ == nullptr && std::abs(mean_late_) > std::max(tolerated_seconds, 2 * jitter_)) {
    const av::SoundFormat format{rate_, channels_, AV_SAMPLE_FMT_FLT};
    resampler_ = av::converter(format, format, failure);
  }
  if (resampler_ != nullptr) {
    const int span = 10 * rate_;  // longer than any packet
    const double stretch = std::clamp(mean_late_ / catch_up_seconds, -most_stretch, most_stretch);
    av::checked(swr_set_compensation(resampler_.get(), static_cast<int>(std::lround(stretch * span)), span),
                failure);
  }
}

std::int64_t DriftCorrector::held() const {
  return resampler_ != nullptr ? swr_get_delay(resampler_.get(), rate_) : 0;
}

void DriftCorrector::stretch(std::vector<float>& block) {
  if (resampler_ != nullptr && !block.empty()) {
    std::swap(input_, block);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(input_.data());
    av::convert_to_floats(*resampler_, &bytes, static_cast<int>(input_.size()) / channels_, channels_, block,
                          failure);
  }
}

void DriftCorrector::flush(std::vector<float>& block) {
  if (resampler_ != nullptr) {
    av::convert_to_floats(*resampler_, nullptr, 0, channels_, block, failure);
  }
}

}  // namespace dualmic::tool
