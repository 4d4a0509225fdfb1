#pragma once

namespace dualmic::backtoback {

template <class T>
struct Sides {
  T front;
  T rear;
};

}  // namespace dualmic::backtoback
