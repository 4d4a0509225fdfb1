#include "offline/frames.h"

namespace dualmic::offline {
namespace {

class Visitor : public FrameHandler {
public:
  Visitor(int bins, const std::function<void(const Frame&)>& visit) : filters_(bins), visit_(visit) {}

  const OutputFilters& filters_for(const Frame& frame) override {
    visit_(frame);
    return filters_;
  }

private:
  OutputFilters filters_;
  const std::function<void(const Frame&)>& visit_;
};

}  // namespace

void for_each_frame(const Stereo& recording, const Framing& framing,
                    const std::function<void(const Frame&)>& visit) {
  Stft stft(framing);
  stft.set_remove_offset(true);
  Visitor visitor(framing.bins(), visit);
  Mono unused(framing.hop);
  for (std::size_t start = 0; start + framing.hop <= recording.frames(); start += framing.hop) {
    stft.process(&recording.samples[2 * start], framing.hop, unused.data(), 1, visitor);
  }
}

}  // namespace dualmic::offline
