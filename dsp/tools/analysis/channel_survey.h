#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace dualmic::offline {

struct ChannelSummary {
  enum class Kind { microphone, silent, copy };

  Kind kind = Kind::microphone;
  int original = 0;     // of a copy
  double level_db = 0;  // RMS without the offset, relative to full scale; -infinity for silence
  double peak = 0;
  double offset = 0;
};

// What each of a recording's channels is. It takes the recording piece by piece, in constant memory.
class ChannelSurvey {
public:
  explicit ChannelSurvey(int channels);

  void add(std::span<const float> interleaved);
  std::vector<ChannelSummary> summaries() const;

private:
  double change_product(std::size_t first, std::size_t second) const {
    return change_products_[first * channels_ + second];
  }

  std::size_t channels_;
  double frames_ = 0;
  std::vector<double> sum_, energy_, peak_, last_, change_;
  // Of the changes from sample to sample, which stress the treble: there even close microphones differ.
  std::vector<double> change_products_;
};

// The first two channels that are microphones, if there are two.
std::optional<std::array<int, 2>> recommended_pair(std::span<const ChannelSummary> channels);

}  // namespace dualmic::offline
