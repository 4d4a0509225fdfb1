#include "tools/analysis/channel_survey.h"

#include <algorithm>

#include "faults/thresholds.h"
#include "stft/input_conditioner.h"

namespace dualmic::offline {
namespace {

constexpr double silent_below_loudest_db = 45;

}  // namespace

ChannelSurvey::ChannelSurvey(int channels)
    : channels_(channels),
      sum_(channels),
      energy_(channels),
      peak_(channels),
      last_(channels),
      change_(channels),
      change_products_(channels_ * channels_) {}

void ChannelSurvey::add(std::span<const float> interleaved) {
  for (; !interleaved.empty(); interleaved = interleaved.subspan(channels_), ++frames_) {
    for (std::size_t c = 0; c < channels_; ++c) {
      const double sample =
          std::abs(interleaved[c]) <= InputConditioner::absurd_magnitude ? interleaved[c] : 0;
      sum_[c] += sample;
      energy_[c] += sample * sample;
      peak_[c] = std::max(peak_[c], std::abs(sample));
      change_[c] = frames_ > 0 ? sample - last_[c] : 0;
      last_[c] = sample;
      for (std::size_t earlier = 0; earlier <= c; ++earlier) {
        change_products_[c * channels_ + earlier] += change_[c] * change_[earlier];
      }
    }
  }
}

std::vector<ChannelSummary> ChannelSurvey::summaries() const {
  using Kind = ChannelSummary::Kind;
  std::vector<ChannelSummary> channels(channels_);
  for (std::size_t c = 0; c < channels_; ++c) {
    const double offset = sum_[c] / std::max(frames_, 1.0);
    const double variance = energy_[c] / std::max(frames_, 1.0) - offset * offset;
    channels[c] = {.level_db = db_from_power(std::max(variance, 0.0)), .peak = peak_[c], .offset = offset};
  }
  const double loudest_db = std::ranges::max(channels, {}, &ChannelSummary::level_db).level_db;
  for (std::size_t c = 0; c < channels_; ++c) {
    ChannelSummary& channel = channels[c];
    if (change_product(c, c) == 0 || channel.level_db < loudest_db - silent_below_loudest_db) {
      channel.kind = Kind::silent;
    }
    for (std::size_t earlier = 0; earlier < c && channel.kind == Kind::microphone; ++earlier) {
      const double shared =
          std::pow(change_product(c, earlier), 2) / (change_product(c, c) * change_product(earlier, earlier));
      if (channels[earlier].kind == Kind::microphone && 1 - shared < faults::thresholds.duplicated.on) {
        channel.kind = Kind::copy;
        channel.original = static_cast<int>(earlier);
      }
    }
  }
  return channels;
}

std::optional<std::array<int, 2>> recommended_pair(std::span<const ChannelSummary> channels) {
  std::vector<int> microphones;
  for (int c = 0; c < std::ssize(channels); ++c) {
    if (channels[c].kind == ChannelSummary::Kind::microphone) {
      microphones.push_back(c);
    }
  }
  if (microphones.size() == 1 && microphones[0] > 1) {
    microphones.push_back(0);  // any will do beside the only one
  }
  return microphones.size() < 2 ? std::nullopt : std::optional(std::array{microphones[0], microphones[1]});
}

}  // namespace dualmic::offline
