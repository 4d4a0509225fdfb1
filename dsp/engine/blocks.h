// For audio callbacks, which must give back as many frames as they take.
#pragma once

#include <algorithm>

#include "engine/enhancer.h"

namespace dualmic {

// Interleaved or planar audio: frame i of a channel is at first[channel][i * stride]. It holds only the
// channels that input-channels can name.
template <class Sample>
struct ChannelPointers {
  static ChannelPointers interleaved(Sample* samples, int count) {
    ChannelPointers pointers{.count = std::min(count, most_input_channels),
                             .stride = static_cast<std::size_t>(count)};
    for (int channel = 0; channel < pointers.count; ++channel) {
      pointers.first.at(channel) = samples + channel;
    }
    return pointers;
  }

  static ChannelPointers planar(Sample* const* planes, int count) {
    ChannelPointers pointers{.count = std::min(count, most_input_channels), .stride = 1};
    std::copy_n(planes, pointers.count, pointers.first.begin());
    return pointers;
  }

  std::array<Sample*, most_input_channels> first{};
  int count;
  std::size_t stride;
};

// The output is the enhanced input, framing().delay() frames late, and starts with zeros. It may overwrite
// the input, unless it is interleaved and has more channels.
void process_block(Enhancer& enhancer, const ChannelPointers<const float>& input, std::size_t frames,
                   const ChannelPointers<float>& output);

}  // namespace dualmic
