#include "user.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "tools/cli/frame/text.h"
#include "tools/cli/media/audio_file.h"

namespace dualmic::test {
namespace {

namespace fs = std::filesystem;

// The caller frees the node.
JsonNode* find(const std::string& json, const char* path) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(JsonNode) root = json_from_string(json.c_str(), &error);
  g_assert_no_error(error);
  g_autoptr(JsonNode) matches = json_path_query(path, root, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(json_array_get_length(json_node_get_array(matches)), ==, 1);
  return json_array_dup_element(json_node_get_array(matches), 0);
}

std::string text_of(GBytes* bytes) {
  gsize size = 0;
  const auto* data = static_cast<const char*>(g_bytes_get_data(bytes, &size));
  return {data, data + size};
}

std::map<std::string, fs::file_time_type> times_of_files() {
  std::map<std::string, fs::file_time_type> times;
  std::error_code dangling;
  for (const std::string& name : files()) {
    times[name] = fs::last_write_time(name, dangling);
  }
  return times;
}

}  // namespace

double Outcome::number(const char* path) const {
  g_autoptr(JsonNode) node = find(out, path);
  g_assert_true(JSON_NODE_HOLDS_VALUE(node));
  return json_node_get_double(node);
}

std::string Outcome::text(const char* path) const {
  g_autoptr(JsonNode) node = find(out, path);
  g_assert_nonnull(json_node_get_string(node));
  return json_node_get_string(node);
}

Workspace::Workspace() : folder_(tool::take_string(g_dir_make_tmp("dualmic-test-XXXXXX", nullptr))) {
  fs::current_path(folder_);
}

Workspace::~Workspace() {
  fs::current_path(g_get_tmp_dir());
  fs::remove_all(folder_);
}

Process::Process(const Words& words) {
  std::vector<const char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), &std::string::c_str);
  const auto pipes =
      static_cast<GSubprocessFlags>(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr(GError) error = nullptr;
  process_.reset(g_subprocess_newv(pointers.data(), pipes, &error));
  g_assert_no_error(error);
}

void Process::signal(int number) { g_subprocess_send_signal(process_.get(), number); }

Outcome Process::wait() {
  g_autoptr(GBytes) out = nullptr;
  g_autoptr(GBytes) err = nullptr;
  g_assert_true(g_subprocess_communicate(process_.get(), nullptr, nullptr, &out, &err, nullptr));
  const bool exited = g_subprocess_get_if_exited(process_.get()) != FALSE;
  return {
      exited ? g_subprocess_get_exit_status(process_.get()) : 128 + g_subprocess_get_term_sig(process_.get()),
      text_of(out), text_of(err)};
}

std::string command_path() { return DUALMIC_COMMAND; }

Outcome run_dualmic(Words arguments) {
  arguments.insert(arguments.begin(), command_path());
  return Process(arguments).wait();
}

Outcome dualmic_ok(const Words& arguments) {
  Outcome outcome = run_dualmic(arguments);
  g_assert_cmpstr(outcome.err.c_str(), ==, "");
  g_assert_cmpint(outcome.status, ==, 0);
  return outcome;
}

void expect_refusal(const Outcome& outcome, const std::string& cause, int status) {
  if (!outcome.err.contains(cause) || std::ranges::count(outcome.err, '\n') != 1) {
    g_error("expected one line with \"%s\", got \"%s\"", cause.c_str(), outcome.err.c_str());
  }
  g_assert_cmpint(outcome.status, ==, status);
}

void expect_refusal(const Words& arguments, const std::string& cause, int status) {
  const auto before = times_of_files();
  expect_refusal(run_dualmic(arguments), cause, status);
  g_assert_true(times_of_files() == before);
}

std::string output_of(const std::string& command) {
  const Outcome outcome = Process(tool::split(command, " ")).wait();
  if (outcome.status != 0) {
    g_error("%s: %s", command.c_str(), outcome.err.c_str());
  }
  return outcome.out;
}

void launch(const std::string& description) {
  g_assert_cmpint(Process({"sh", "-fc", "exec gst-launch-1.0 -q $0", description}).wait().status, ==, 0);
}

std::set<std::string> files() {
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(".")) {
    names.insert(entry.path().lexically_normal());
  }
  return names;
}

std::string contents(const std::string& path) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path.c_str(), FALSE, nullptr);
  g_assert_nonnull(file);
  g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
  return text_of(bytes);
}

void save_text(const std::string& path, const std::string& bytes) {
  g_assert_true(g_file_set_contents_full(path.c_str(), bytes.data(), std::ssize(bytes),
                                         G_FILE_SET_CONTENTS_NONE, 0666, nullptr));
}

void save_wav(const std::string& path, std::span<const float> interleaved, int channels, int rate) {
  fs::remove(path);
  tool::OutputFile file(path, {});
  tool::write_wav(file, interleaved, channels, rate);
  file.commit();
}

Words speech_files() {
  Words paths;
  for (const char* number : {"0870", "0880", "0890", "0920", "0930"}) {
    paths.push_back(tool::formatted(
        "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-%s.wav", number));
  }
  return paths;
}

}  // namespace dualmic::test
