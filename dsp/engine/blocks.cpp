#include "engine/blocks.h"

namespace dualmic {

void process_block(Enhancer& enhancer, const ChannelPointers<const float>& input, std::size_t frames,
                   const ChannelPointers<float>& output) {
  // Each piece is read whole before its place is written.
  constexpr std::size_t piece = 256;
  std::array<float, most_input_channels * piece> heard;
  std::array<float, 2 * piece> enhanced;
  enhancer.set_input_channels(input.count);
  for (std::size_t done = 0; done < frames; done += piece) {
    const std::size_t count = std::min(piece, frames - done);
    for (int channel = 0; channel < input.count; ++channel) {
      for (std::size_t i = 0; i < count; ++i) {
        heard[i * input.count + channel] = input.first[channel][(done + i) * input.stride];
      }
    }
    const std::size_t missing = (count - enhancer.output_frames(count)) * output.count;
    std::fill_n(enhanced.begin(), missing, 0.0F);
    enhancer.process(heard.data(), count, enhanced.data() + missing, output.count);
    for (int channel = 0; channel < output.count; ++channel) {
      for (std::size_t i = 0; i < count; ++i) {
        output.first[channel][(done + i) * output.stride] = enhanced[i * output.count + channel];
      }
    }
  }
}

}  // namespace dualmic
