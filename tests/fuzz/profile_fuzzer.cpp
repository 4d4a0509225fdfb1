#include <cstdint>
#include <cstdlib>

#include "core/error.h"
#include "profile/profile_file.h"

// Any bytes give a profile or an Error, and a profile can be saved and read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  dualmic::Profile profile;
  try {
    profile = dualmic::parse_profile({reinterpret_cast<const char*>(data), size}, "fuzzed");
  } catch (const dualmic::Error&) {
    return 0;
  }
  if (dualmic::parse_profile(profile_text(profile), "saved").tuning != profile.tuning) {
    std::abort();
  }
  return 0;
}
