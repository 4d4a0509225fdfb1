#include "tools/cli/frame/progress.h"

#include <glib.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace dualmic::tool {
namespace {

constexpr std::int64_t microseconds_between_drawings = 200'000;
constexpr int width = 40;

}  // namespace

Progress::Progress(std::string label)
    : label_(std::move(label)),
      next_drawing_(isatty(STDERR_FILENO) != 0 ? g_get_monotonic_time() + microseconds_between_drawings
                                               : G_MAXINT64) {}

Progress::~Progress() {
  if (drawn_) {
    std::fputs("\r\033[K", stderr);
  }
}

void Progress::update(double done) {
  const std::int64_t now = g_get_monotonic_time();
  if (now < next_drawing_) {
    return;
  }
  next_drawing_ = now + microseconds_between_drawings;
  drawn_ = true;
  const double share = done > 0 ? std::min(done, 1.0) : 0;
  const std::string bar(static_cast<std::size_t>(share * width), '#');
  std::fprintf(stderr, "\r%s [%-*s] %3.0f%%\033[K", label_.c_str(), width, bar.c_str(), 100 * share);
}

}  // namespace dualmic::tool
