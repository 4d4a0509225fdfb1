// Tests register themselves. Each runs in a process of its own, once for each element.
#pragma once

#include <gst/check/gstcheck.h>

#include "settings/parameters.h"

#undef fail  // it would rename a member of the standard streams

namespace dualmic::test {

bool register_test(TFun function, const char* name, int runs) noexcept;

}  // namespace dualmic::test

#define REGISTERED_TEST(name, runs)                                                      \
  static void name##_body(dualmic::Method);                                              \
  GST_START_TEST(name) { name##_body(static_cast<dualmic::Method>(__i__)); }             \
  GST_END_TEST;                                                                          \
  static const bool name##_registered = dualmic::test::register_test(name, #name, runs); \
  static void name##_body([[maybe_unused]] dualmic::Method method)

// The body sees the element under test as `method`.
#define TEST_ON_BOTH(name) REGISTERED_TEST(name, 2)
#define TEST_ONCE(name) REGISTERED_TEST(name, 1)
