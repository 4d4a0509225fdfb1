#pragma once

#include "core/bins.h"

namespace dualmic {

// What every method comes down to in one frame: output = first * Y1 + second * Y2.
struct Filter {
  // Passes Y1.
  explicit Filter(int bins) : first(bins, {1, 0}), second(bins) {}

  Complex apply(int k, Complex y1, Complex y2) const { return first[k] * y1 + second[k] * y2; }

  void swap_inputs() { std::swap(first, second); }

  ComplexBins first, second;
};

enum class OutputLayout {
  same,   // the left filter serves both channels
  sides,  // front and rear; mono output is their sum
  image,  // as each microphone hears the voices
};

// One filter for each output channel.
struct OutputFilters {
  explicit OutputFilters(int bins) : left(bins), right(bins) {}

  bool split() const { return layout != OutputLayout::same; }

  Filter left, right;
  OutputLayout layout = OutputLayout::same;
  // For what earlier frames have added to the output that is not finished yet.
  float earlier_gain = 1;
};

}  // namespace dualmic
