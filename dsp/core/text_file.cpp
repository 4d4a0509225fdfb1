#include "core/text_file.h"

#include <glib.h>

#include <filesystem>

#include "core/error.h"

namespace dualmic {

std::string read_text_file(const std::string& path, std::size_t max_megabytes) {
  std::error_code failure;
  const auto size = std::filesystem::file_size(path, failure);
  if (failure) {
    throw Error(path + ": " +
                (failure == std::errc::not_supported ? "not a regular file" : failure.message()));
  }
  if (size > max_megabytes * 1'000'000) {
    throw Error(path + ": larger than the limit of " + std::to_string(max_megabytes) + " MB");
  }
  g_autofree char* bytes = nullptr;
  gsize length = 0;
  g_autoptr(GError) error = nullptr;
  if (!g_file_get_contents(path.c_str(), &bytes, &length, &error)) {
    throw Error(path + ": " + error->message);
  }
  return {bytes, length};
}

}  // namespace dualmic
