#pragma once

#include <string>

namespace dualmic::tool {

// Throws Error for a file that is missing, unreadable, empty, or shorter than its container says. Demuxers
// are made for playing, and take the end of such a file for the end of the recording.
void require_whole_file(const std::string& path);

[[noreturn]] void fail_as_truncated(const std::string& path);

}  // namespace dualmic::tool
