#pragma once

#include <string>
#include <utility>
#include <vector>

#include "profile/profile.h"
#include "settings/settings.h"
#include "tools/cli/frame/command_line.h"

namespace dualmic::tool {

// --element alone.
void add_element_option(CommandLine& line, Method& method);

// --element, --preset, --profile, and an option for each property. Read it after CommandLine::parse().
class ProcessingOptions {
public:
  explicit ProcessingOptions(CommandLine& line, Method method = Method::mvdr);
  ProcessingOptions(const ProcessingOptions&) = delete;
  ProcessingOptions& operator=(const ProcessingOptions&) = delete;

  // The defaults, then the preset, then the properties. Throws UsageError.
  Settings settings() const;
  // The value of --profile: a file, a built-in's name or nothing.
  const std::string& profile_name() const { return profile_; }
  // Empty without --profile. Throws Error.
  Profile profile() const;

private:
  Method method_;
  std::string preset_, profile_;
  std::vector<std::pair<std::string, std::string>> properties_;
};

}  // namespace dualmic::tool
