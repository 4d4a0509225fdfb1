#pragma once

#include <gst/gst.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "profile/profile.h"
#include "settings/settings.h"

namespace dualmic::gst {

// The values of all of an element's properties.
struct Options {
  Settings settings;
  std::string profile;
  bool user_set_profile = false;     // and not a preset
  std::string input_channels_error;  // a property has no bus to complain on until the start
  bool post_messages = false;
  GstClockTime interval = GST_SECOND / 10;
};

// Options on their way from any thread to the streaming one. The lock is held only to copy them.
class SharedOptions {
public:
  explicit SharedOptions(Method method) : options_{Settings::defaults(method)} {}

  Options get() const;
  // Calls edit(options). If the options are frozen and it changes one that is fixed once audio flows, nothing
  // changes and that property's name is returned; otherwise null.
  const char* change(const std::function<void(Options&)>& edit);
  void set_frozen(bool frozen);
  // That of the profile, once it is loaded. Thawing forgets it.
  void set_tuning(decltype(Profile::tuning) tuning);
  Settings tuned_settings() const;

  // Whether there has been a change since the last call.
  bool take_change() { return changed_.load(std::memory_order_relaxed) && changed_.exchange(false); }

private:
  mutable std::mutex mutex_;
  Options options_;
  decltype(Profile::tuning) tuning_;
  bool frozen_ = false;
  std::atomic<bool> changed_ = false;
};

}  // namespace dualmic::gst
