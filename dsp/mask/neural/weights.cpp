#include "mask/neural/weights.h"

namespace dualmic::learned {

const Weights& built_in_weights() {
  // The build prints weights.bin as a list of numbers, which fill the members in order.
#pragma GCC diagnostic ignored "-Wmissing-braces"
  static constexpr Weights weights{
#include "weights.inc"
  };
  return weights;
}

}  // namespace dualmic::learned
