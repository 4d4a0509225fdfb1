#pragma once

#include <stdexcept>
#include <string>

namespace dualmic {

// Bad input. The message is one line for the user: the file, where there is one, and the cause.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// Returns work(), and starts the message of any Error from it with `subject`, such as a file's name.
template <class Work>
auto with_subject(const std::string& subject, const Work& work) {
  try {
    return work();
  } catch (const Error& cause) {
    throw Error(subject + ": " + cause.what());
  }
}

}  // namespace dualmic
