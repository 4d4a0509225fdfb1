#pragma once

#include <stdexcept>

namespace dualmic {

// Bad input. The message is one line for the user: the file, where there is one, and the cause.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

}  // namespace dualmic
