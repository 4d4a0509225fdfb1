// A PipeWire daemon of the test's own, which reads the configuration in the current folder.
#pragma once

#include <csignal>
#include <filesystem>

#include "user.h"

namespace dualmic::test {

// Runs until it goes out of scope, or the test dies.
class Service {
public:
  explicit Service(Words words) : process_(tied_to_us(std::move(words))) {}
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() {
    process_.signal(SIGTERM);
    process_.wait();
  }

private:
  static Words tied_to_us(Words words) {
    words.insert(words.begin(), {"setpriv", "--pdeathsig", "TERM"});
    return words;
  }

  Process process_;
};

template <class Condition>
void wait_for(const Condition& condition, const std::string& what) {
  for (int tries = 0; !condition(); ++tries) {
    if (tries == 300) {
      g_error("waited in vain for %s", what.c_str());
    }
    g_usleep(100'000);
  }
}

inline void wait_for_output(const Words& command, const std::string& text) {
  wait_for([&] { return Process(command).wait().out.contains(text); }, text);
}

// Every program started from now on finds only this folder's daemon, and none of the user's settings.
class SoundWorkspace {
public:
  SoundWorkspace() {
    for (const char* folder :
         {"PIPEWIRE_RUNTIME_DIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"}) {
      g_setenv(folder, std::filesystem::current_path().c_str(), TRUE);
    }
    g_setenv("PIPEWIRE_REMOTE", "pipewire-0", TRUE);
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
    g_setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", TRUE);
    std::filesystem::create_directory("pipewire");
    std::filesystem::copy(SOURCE_ROOT "/tests/docs/pipewire.conf", "pipewire/pipewire.conf");
    // Keeps the clients from asking for real-time priority.
    std::filesystem::copy("/usr/share/pipewire/client.conf", "pipewire/client-rt.conf");
  }

private:
  Workspace workspace_;
};

class SoundServer {
public:
  SoundServer() : daemon_({"pipewire"}), policy_(policy_command()) {}

private:
  static Words policy_command() {
    wait_for([] { return Process({"pw-link", "--output"}).wait().status == 0; }, "the daemon");
    return {"wireplumber", "-c", "policy.conf"};
  }

  Service daemon_, policy_;
};

// What is played into "room" comes out of the source `name`.
class Microphones {
public:
  explicit Microphones(const std::string& name, const std::string& positions = "[ FL FR ]")
      : loopback_({"pw-loopback", "-m", positions, "--capture-props", "node.name=room media.class=Audio/Sink",
                   "--playback-props", "media.class=Audio/Source node.name=" + name}) {
    wait_for_output({"pw-link", "--output"}, ":capture_" + positions.substr(2, positions.find(' ', 2) - 2));
    wait_for_output({"pw-link", "--input"}, "room:");
  }

private:
  Service loopback_;
};

}  // namespace dualmic::test
