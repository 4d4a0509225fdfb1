#include "tools/cli/back_to_back_setup.h"

#include <algorithm>

#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {

BackToBackSetup::BackToBackSetup(const ProcessingOptions& options, Overwriting& overwriting)
    : profile(options.profile()), settings(with_tuning(options.settings(), profile.tuning)) {
  if (settings.method != Method::back_to_back) {
    throw UsageError(formatted("this command is for %s only", method_name(Method::back_to_back)));
  }
  overwriting.protect({options.profile_name()});
}

std::string BackToBackSetup::profile_text() const {
  Profile result = profile;
  for (const Parameter& parameter : parameters(settings.method)) {
    std::erase_if(result.tuning, [&](const auto& entry) { return entry.first == parameter.name; });
    if (const double value = parameter.field.get(settings); value != parameter.default_value) {
      result.tuning.emplace_back(parameter.name, value);
    }
  }
  return dualmic::profile_text(result);
}

}  // namespace dualmic::tool
