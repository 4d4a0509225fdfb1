#pragma once

#include <cstddef>
#include <string>

namespace dualmic {

// The bytes of a regular file of at most `max_megabytes`. Anything else, such as a pipe or a device, is
// refused without being opened. Throws Error, naming the file.
std::string read_text_file(const std::string& path, std::size_t max_megabytes);

}  // namespace dualmic
