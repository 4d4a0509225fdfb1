#include "tools/analysis/frames.h"

namespace dualmic::offline {

void for_each_frame(const Stereo& recording, const Framing& framing,
                    const std::function<void(const Frame&)>& visit) {
  const FlushDenormals flush;
  Analyser analyser(framing);
  for (std::size_t hop = 0; hop < recording.frames() / framing.hop; ++hop) {
    analyser.add(&recording.samples[2 * hop * framing.hop], framing.hop);
    if (const Frame frame = analyser.analyse(); !frame.silent) {
      visit(frame);
    }
  }
}

}  // namespace dualmic::offline
