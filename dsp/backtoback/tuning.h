#pragma once

namespace dualmic::backtoback {

enum class Look { front, rear, both };

// Described in tuning.cpp.
struct Tuning {
  Look look;
};

}  // namespace dualmic::backtoback
