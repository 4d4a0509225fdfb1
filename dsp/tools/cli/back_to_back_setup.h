#pragma once

#include "tools/cli/frame/output_file.h"
#include "tools/cli/frame/processing_options.h"

namespace dualmic::tool {

// What `design-beams` and `tune` start from.
struct BackToBackSetup {
  // Throws UsageError for the other element. Protects the profile from being overwritten.
  BackToBackSetup(const ProcessingOptions& options, Overwriting& overwriting);

  // The profile, with the settings as its tuning, so that the element needs nothing else to run with them.
  std::string profile_text() const;

  Profile profile;
  Settings settings;  // with the profile's tuning
};

}  // namespace dualmic::tool
