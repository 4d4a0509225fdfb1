// The help, the man page, completion and the demo.
#include <sstream>

#include "settings/parameters.h"
#include "tools/cli/frame/text.h"
#include "user.h"

namespace dualmic::test {
namespace {

std::string source_file(const char* path) {
  return tool::take_string(g_test_build_filename(G_TEST_DIST, path, nullptr));
}

// What bash offers for the last word of `dualmic WORDS`.
std::string completions(const std::string& words) {
  const char* script =
      ". /usr/share/bash-completion/bash_completion; . \"$1\"; COMP_LINE=\"dualmic $2\"; "
      "COMP_POINT=${#COMP_LINE}; "
      "read -ra COMP_WORDS <<<\"$COMP_LINE\"; [[ $2 && $2 != *' ' ]] || COMP_WORDS+=(''); "
      "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _dualmic \"$0\"; echo -n \"${COMPREPLY[*]}\"";
  return Process({"bash", "-c", script, command_path(), source_file("dsp/tools/cli/completion.bash"), words})
      .wait()
      .out;
}

void every_command_and_property_is_explained() {
  std::string page = dualmic_ok({"--man-page"}).out;
  std::erase(page, '\\');
  const std::string commands = completions("");
  g_assert_true(commands.starts_with("enhance virtual-microphone check calibrate "));
  for (const std::string& command : tool::split(commands, " ")) {
    if (!command.starts_with("--")) {
      g_assert_true(dualmic_ok({command, "--help"}).out.contains("Example:\n  dualmic " + command + " "));
      g_assert_true(page.contains(".SS dualmic " + command + " "));
    }
  }
  const std::string help = dualmic_ok({"enhance", "--help-properties"}).out;
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    for (const Parameter& parameter : parameters(method)) {
      g_assert_true(help.contains(tool::formatted("--%s=", parameter.name)));
      g_assert_true(page.contains(tool::formatted("fB--%sfR=", parameter.name)));
    }
  }
}

void options_and_choices_are_completed() {
  g_assert_true(completions("enhance --max-a") == "--max-attenuation");
  g_assert_true(completions("enhance --post-filter ") == "none omlsa learned");
  g_assert_true(completions("calibrate --element b") == "backtoback-spatialfilter");
}

void wrong_words_are_usage_errors() {
  const Workspace workspace;
  expect_refusal({"enhnace"}, "unknown command 'enhnace'", 2);
  expect_refusal({"enhance", "--colour", "a", "b"}, "--colour", 2);
  expect_refusal({"enhance"}, "too few arguments", 2);
  expect_refusal(Process({"sh", "-c", "exec \"$0\" --help >/dev/full", command_path()}).wait(),
                 "No space left");
}

// How far speech stands above the pauses, in a row of the demo's last table.
double gap_in(const std::string& text, const std::string& row) {
  std::istringstream figures(text.substr(text.rfind("\n" + row) + 1 + row.size()));
  double pauses = 0;
  double speech = 0;
  g_assert_true(static_cast<bool>(figures >> pauses >> speech));
  return speech - pauses;
}

void the_demo_shows_an_improvement() {
  const Workspace workspace;
  dualmic_ok({"simulate", "-o", "my ! take", "--device", "close-talk", speech_files()[1]});
  for (const bool own_file : {false, true}) {
    Words words{"env", "DUALMIC=" + command_path(), source_file("docs/demo")};
    if (own_file) {
      words.emplace_back("my ! take.mix.wav");
    }
    const Outcome outcome = Process(words).wait();
    g_assert_cmpstr(outcome.err.c_str(), ==, "");
    g_assert_cmpint(outcome.status, ==, 0);
    g_assert_true(outcome.out.contains("STOI") != own_file);
    g_assert_cmpfloat(gap_in(outcome.out, "After"), >, gap_in(outcome.out, "Before") + 10);
    g_assert_true(contents("demo/before.wav") != contents("demo/after.wav"));
  }
}

}  // namespace
}  // namespace dualmic::test

int main(int argc, char** argv) {
  using namespace dualmic::test;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/guidance/every-command-and-property-is-explained",
                  every_command_and_property_is_explained);
  g_test_add_func("/guidance/options-and-choices-are-completed", options_and_choices_are_completed);
  g_test_add_func("/guidance/wrong-words-are-usage-errors", wrong_words_are_usage_errors);
  g_test_add_func("/guidance/the-demo-shows-an-improvement", the_demo_shows_an_improvement);
  return g_test_run();
}
