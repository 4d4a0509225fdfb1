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
  if (frozen_ && edited.refusal != options_.refusal) {
    return "input-channels";
  }
  bool differs = edited.post_messages != options_.post_messages || edited.interval != options_.interval ||
                 edited.settings.origins != options_.settings.origins;
  for (const Parameter& parameter : parameters(edited.settings.method)) {
    if (parameter.field.get(edited.settings) != parameter.field.get(options_.settings)) {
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
}

}  // namespace dualmic::gst
