#include <cstdint>

#include "core/error.h"
#include "profile/profile_file.h"
#include "tools/analysis/directivity_table.h"

// Any bytes give a table or an Error, and a table can be saved as a profile.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  dualmic::Profile profile;
  try {
    profile.directivity =
        dualmic::offline::parse_directivity_table({reinterpret_cast<const char*>(data), size}, "fuzzed");
  } catch (const dualmic::Error&) {
    return 0;
  }
  profile_text(profile);
  return 0;
}
