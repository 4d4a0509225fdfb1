#include "options.h"

#include "settings/parameters.h"

namespace dualmic::gst {

Options SharedOptions::get() const {
  const std::scoped_lock lock(mutex_);
  return options_;
}

const char* SharedOptions::change(const std::function<void(Options&)>& edit) {
  const std::scoped_lock lock(mutex_);
  Options edited = options_;
  edit(edited);
  if (frozen_ && edited.profile != options_.profile) {
    return "profile";
  }
  if (frozen_ && edited.input_channels_error != options_.input_channels_error) {
    return "input-channels";
  }
  bool differs = edited.post_messages != options_.post_messages || edited.interval != options_.interval ||
                 edited.settings.origins != options_.settings.origins;
  // Even setting the default can change a value, if the profile has another.
  const Settings before = with_tuning(options_.settings, tuning_);
  const Settings after = with_tuning(edited.settings, tuning_);
  for (const Parameter& parameter : parameters(after.method)) {
    if (parameter.field.get(after) != parameter.field.get(before)) {
      if (frozen_ && !parameter.live) {
        return parameter.name;
      }
      differs = true;
    }
  }
  options_ = std::move(edited);
  // A control source sets its property at every hop, mostly to the value that it has.
  if (differs) {
    changed_ = true;
  }
  return nullptr;
}

void SharedOptions::set_frozen(bool frozen) {
  const std::scoped_lock lock(mutex_);
  frozen_ = frozen;
  tuning_.clear();
}

void SharedOptions::set_tuning(decltype(Profile::tuning) tuning) {
  const std::scoped_lock lock(mutex_);
  tuning_ = std::move(tuning);
}

Settings SharedOptions::tuned_settings() const {
  const std::scoped_lock lock(mutex_);
  return with_tuning(options_.settings, tuning_);
}

}  // namespace dualmic::gst
