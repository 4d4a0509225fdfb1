#include "tools/cli/frame/output_file.h"

#include <fcntl.h>
#include <glib.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

namespace fs = std::filesystem;

struct Temporaries {
  std::mutex mutex;
  std::map<std::string, std::string> by_target;
};

// Never destroyed, because a signal can come while the process exits.
Temporaries& temporaries() {
  static auto* const all = new Temporaries;
  return *all;
}

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP};
std::atomic<bool> may_finish = false;
std::atomic<int> latest_signal = 0;
sem_t signals;

void note_signal(int number) {
  latest_signal = number;
  sem_post(&signals);
}

void wait_for_signal() {
  while (sem_wait(&signals) != 0) {
  }
}

void end_by_signal() {
  wait_for_signal();
  if (may_finish) {
    // Programs such as timeout send one signal twice.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    while (sem_trywait(&signals) == 0) {
    }
    wait_for_signal();
  }
  const std::lock_guard lock(temporaries().mutex);
  for (const auto& [target, path] : temporaries().by_target) {
    unlink(path.c_str());
  }
  tell("interrupted; unfinished files were removed");
  std::signal(latest_signal, SIG_DFL);
  std::raise(latest_signal);
}

}  // namespace

Overwriting::Overwriting(CommandLine& line) {
  line.add_handler({"force", "", "Replace an output that exists", 'f'},
                   [this](const std::string&) { force = true; });
}

OutputFile::OutputFile(std::string path, const Overwriting& overwriting)
    : path_(std::move(path)), force_(overwriting.force) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (!fs::path(path_).has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    throw Error("'" + path_ + "' is not the name of an ordinary file");
  }
  if (fs::exists(status)) {
    for (const std::string& input : overwriting.inputs) {
      if (fs::equivalent(input, path_, error)) {
        throw Error(path_ + ": it is also an input, and inputs are never overwritten");
      }
    }
  }
  target_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) {
    errno = error.value();
    fail();
  }
  refuse_unless_forced();

  temporary_ = fs::path(target_).replace_filename(".dualmic-XXXXXX");
  const std::lock_guard lock(temporaries().mutex);
  if (temporaries().by_target.contains(target_)) {
    throw Error(path_ + ": it is named for two outputs");
  }
  descriptor_ = g_mkstemp_full(temporary_.data(), O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    fail();
  }
  temporaries().by_target[target_] = temporary_;
}

OutputFile::~OutputFile() {
  close(descriptor_);
  const std::lock_guard lock(temporaries().mutex);
  if (temporaries().by_target.erase(target_) > 0) {
    unlink(temporary_.c_str());
  }
}

void OutputFile::fail() const { throw Error(path_ + ": cannot be written: " + g_strerror(errno)); }

void OutputFile::refuse_unless_forced() const {
  if (!force_ && g_file_test(target_.c_str(), G_FILE_TEST_EXISTS) != FALSE) {
    throw Error(path_ + ": it exists; --force replaces it");
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) {
      fail();
    }
    bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  refuse_unless_forced();
  // What is replaced hands on its permissions, and goes only once the new file is on the disk.
  if (struct stat replaced{}; stat(target_.c_str(), &replaced) == 0) {
    fchmod(descriptor_, replaced.st_mode);
    if (fsync(descriptor_) != 0) {
      fail();
    }
  }
  const std::lock_guard lock(temporaries().mutex);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail();
  }
  temporaries().by_target.erase(target_);
}

void finish_on_interruption() {
  may_finish = true;
  // A read that waits on an idle pipe must return.
  for (const int number : ending_signals) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    action.sa_flags &= ~SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

bool asked_to_finish() { return may_finish && latest_signal != 0; }

void remove_outputs_on_interruption() {
  // Passing the limit on a file's size is then a write error, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  sem_init(&signals, 0, 0);
  try {
    std::thread(end_by_signal).detach();
  } catch (const std::system_error&) {  // no room for its stack
    throw std::bad_alloc();
  }
  for (const int number : ending_signals) {
    // What nohup or the shell has told us to ignore stays ignored.
    if (std::signal(number, SIG_IGN) != SIG_IGN) {
      std::signal(number, note_signal);
    }
  }
}

}  // namespace dualmic::tool
