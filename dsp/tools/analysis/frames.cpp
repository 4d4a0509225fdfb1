#include "tools/analysis/frames.h"

namespace dualmic::offline {
namespace {

using Visit = std::function<void(const Frame&, std::size_t)>;

struct Visitor : FrameHandler {
  Visitor(int bins, const Visit& action) : filters(bins), visit(action) {}

  const OutputFilters& filters_for(const Frame& frame) override {
    visit(frame, hop);
    return filters;
  }

  OutputFilters filters;
  const Visit& visit;
  std::size_t hop = 0;
};

}  // namespace

void for_each_frame(const Stereo& recording, const Framing& framing,
                    const std::function<void(const Frame&)>& visit) {
  for_each_numbered_frame(recording, framing, [&](const Frame& frame, std::size_t /*hop*/) { visit(frame); });
}

void for_each_numbered_frame(const Stereo& recording, const Framing& framing, const Visit& visit) {
  Stft stft(framing);
  stft.set_remove_offset(true);
  Visitor visitor(framing.bins(), visit);
  Mono unused(framing.hop);
  for (; visitor.hop < recording.frames() / framing.hop; ++visitor.hop) {
    stft.process(&recording.samples[2 * visitor.hop * framing.hop], framing.hop, unused.data(), 1, visitor);
  }
}

}  // namespace dualmic::offline
