#include "tools/cli/media/completeness.h"

#include <glib.h>

#include <bit>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "core/error.h"

namespace dualmic::tool {
namespace {

class Bytes {
public:
  explicit Bytes(const std::string& path) : file_(path, std::ios::binary) {
    if (!file_) {
      throw Error(path + ": " + g_strerror(errno));
    }
    size_ = std::filesystem::file_size(path);
  }

  std::uint64_t size() const { return size_; }

  // Zeros past the end.
  std::string text(std::uint64_t at, std::uint64_t count) {
    std::string bytes(count, '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(at)).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  std::uint64_t number(std::uint64_t at, int count, std::endian order = std::endian::big) {
    const std::string bytes = text(at, count);
    std::uint64_t value = 0;
    for (int i = 0; i < count; ++i) {
      value = value << 8U | static_cast<std::uint8_t>(bytes[order == std::endian::big ? i : count - 1 - i]);
    }
    return value;
  }

private:
  std::ifstream file_;
  std::uint64_t size_ = 0;
};

// Each of these returns the least size that the file's own headers call for.

std::uint64_t riff_size(Bytes& bytes) {
  const std::uint64_t size = bytes.number(4, 4, std::endian::little);
  // A program that writes to a pipe puts about 2 or 4 GiB here. Others count the header's 8 bytes in.
  const bool unknown = (size + 0x10000) % 0x80000000 < 0x20000;
  return unknown ? 0 : size;
}

std::uint64_t mp4_size(Bytes& bytes) {
  std::uint64_t end = 0;
  while (end + 8 <= bytes.size()) {
    std::uint64_t box = bytes.number(end, 4);
    box = box == 1 ? bytes.number(end + 8, 8) : box;
    // Cameras append data of their own after the boxes.
    const std::string type = bytes.text(end + 4, 4);
    const bool vital = type == "mdat" || type == "moov" || type == "moof";
    if (box < 8 || box > bytes.size() - end) {
      return vital && box >= 8 ? UINT64_MAX : end;
    }
    end += box;
  }
  return end;
}

std::uint64_t matroska_size(Bytes& bytes) {
  std::uint64_t end = 0;
  for (int element = 0; element < 2; ++element) {  // the header, then the segment
    const int length = std::min(std::countl_zero(static_cast<std::uint8_t>(bytes.number(end + 4, 1))) + 1, 8);
    const std::uint64_t unknown = (std::uint64_t{1} << (7U * length)) - 1;
    const std::uint64_t size = bytes.number(end + 4, length) & unknown;
    end += 4 + length + (size == unknown ? 0 : size);
  }
  return end;
}

std::uint64_t ogg_size(Bytes& bytes) {
  constexpr std::uint64_t longest_page = 65307;
  constexpr std::uint64_t header = 27;
  const std::uint64_t tail = std::min(bytes.size(), longest_page);
  const std::size_t found = bytes.text(bytes.size() - tail, tail).rfind("OggS");
  if (found == std::string::npos) {
    return 0;
  }
  const std::uint64_t page = bytes.size() - tail + found;
  std::uint64_t end = page + header;
  for (const char segment : bytes.text(page + header, bytes.number(page + header - 1, 1))) {
    end += 1 + static_cast<std::uint8_t>(segment);
  }
  return end;
}

std::uint64_t declared_size(Bytes& bytes) {
  const std::string magic = bytes.text(0, 4);
  if (magic == "RIFF") {
    return riff_size(bytes);
  }
  if (magic == "FORM") {
    return bytes.number(4, 4);
  }
  if (magic == "RF64") {
    return bytes.number(20, 8, std::endian::little);
  }
  if (magic == "\x1a\x45\xdf\xa3") {
    return matroska_size(bytes);
  }
  if (magic == "OggS") {
    return ogg_size(bytes);
  }
  return bytes.text(4, 4) == "ftyp" ? mp4_size(bytes) : 0;
}

}  // namespace

void require_whole_file(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw Error(path + ": " + (error ? error.message() : "it is not an ordinary file"));
  }
  Bytes bytes(path);
  if (bytes.size() == 0) {
    throw Error(path + ": it is empty");
  }
  if (declared_size(bytes) > bytes.size()) {
    fail_as_truncated(path);
  }
}

void fail_as_truncated(const std::string& path) {
  throw Error(path + ": it is truncated: it ends before its header says it should");
}

}  // namespace dualmic::tool
