#pragma once

#include <cstdint>
#include <string>

namespace dualmic::tool {

// A bar on the standard error, if that is a terminal and the work is long. It is erased when the work ends.
class Progress {
public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // From 0 to 1. Cheap enough to call often, from one thread at a time.
  void update(double done);

private:
  std::string label_;
  std::int64_t next_drawing_;
  bool drawn_ = false;
};

}  // namespace dualmic::tool
