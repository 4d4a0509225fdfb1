#pragma once

#include <glib.h>

#include <cstring>

#include "core/error.h"

namespace dualmic::test {

// Asserts that work() throws an Error whose message holds `cause`.
template <class Work>
void expect_error(const Work& work, const char* cause) {
  try {
    work();
  } catch (const Error& error) {
    if (std::strstr(error.what(), cause) == nullptr) {
      g_error("expected \"%s\" in \"%s\"", cause, error.what());
    }
    return;
  }
  g_error("expected an error with \"%s\"", cause);
}

}  // namespace dualmic::test
