#include "suite.h"

#include <filesystem>
#include <vector>

namespace dualmic::test {
namespace {

struct Test {
  TFun function;
  const char* name;
  int runs;
};

std::vector<Test>& tests() {
  static std::vector<Test> all;
  return all;
}

}  // namespace

bool register_test(TFun function, const char* name, int runs) noexcept {
  tests().push_back({function, name, runs});
  return true;
}

}  // namespace dualmic::test

// GST_CHECKS=name runs one test.
int main(int argc, char** argv) {
  // For the files that tests write, presets among them.
  g_autofree gchar* folder = g_dir_make_tmp(nullptr, nullptr);
  g_setenv("XDG_DATA_HOME", folder, TRUE);
  gst_check_init(&argc, &argv);
  Suite* suite = suite_create("dualmic");
  TCase* all = tcase_create("all");
  suite_add_tcase(suite, all);
  tcase_set_timeout(all, 300);
  const char* wanted = g_getenv("GST_CHECKS");
  bool any_wanted = wanted == nullptr;
  for (const auto& test : dualmic::test::tests()) {
    any_wanted = any_wanted || _gst_check_run_test_func(test.name) != FALSE;
    __gst_tcase_add_test(all, test.function, test.name, 0, 0, 0, test.runs);
  }
  const int failures = gst_check_run_suite(suite, "dualmic", __FILE__);
  std::filesystem::remove_all(folder);
  return failures == 0 && any_wanted ? EXIT_SUCCESS : EXIT_FAILURE;
}
