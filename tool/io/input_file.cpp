#include "io/input_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include <fmt/core.h>

#include "io/descriptor.hpp"
#include "io/input_stream.hpp"
#include "io/progress.hpp"

namespace tenure::io {
namespace {

std::span<const std::uint8_t> map_whole(const Descriptor& file, const std::string& name) {
  const auto size = static_cast<std::size_t>(file.status().st_size);
  if (size == 0) return {};
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), 0);
  if (address == MAP_FAILED) fail_with_errno("map " + name);
  return {static_cast<const std::uint8_t*>(address), size};
}

// A block of zeros becomes a hole, which takes no disk.
bool append_block(const Descriptor& file, std::string_view block) {
  if (block.front() == '\0' && block.substr(1) == block.substr(0, block.size() - 1)) {
    return ::ftruncate(file.number(), ::lseek(file.number(), static_cast<off_t>(block.size()), SEEK_CUR)) ==
           0;
  }
  while (!block.empty()) {
    const ssize_t written = ::write(file.number(), block.data(), block.size());
    if (written < 0) return false;
    block.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void unpack(InputStream& source, std::string_view magic, const Descriptor& copy, std::string_view attempt) {
  Progress progress("Unpacking");
  std::string_view block = source.next_block();
  const bool is_wanted = block.starts_with(magic);
  for (; !block.empty(); block = source.next_block()) {
    if (!append_block(copy, block)) fail_with_errno(attempt);
    if (!is_wanted) return;
    progress.advance_to(source.share_read());
  }
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, std::string_view magic) {
  const std::string name = path.string();
  InputStream source(name);
  if (source.is_plain_file()) {
    bytes_ = map_whole(source.file(), name);
    return;
  }
  // Not /tmp, which is often held in memory.
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen && *chosen != '\0' ? chosen : "/var/tmp";
  const std::string attempt = fmt::format("unpack {} into {} (TMPDIR chooses the folder)", name, folder);
  std::string copy_name = folder + "/tenure-XXXXXX";
  const Descriptor copy(::mkstemp(copy_name.data()), attempt);
  ::unlink(copy_name.c_str());
  unpack(source, magic, copy, attempt);
  is_cut_short_ = source.is_cut_short();
  bytes_ = map_whole(copy, name);
}

InputFile::InputFile(const Descriptor& file) : bytes_(map_whole(file, "a file")) {}

InputFile::~InputFile() {
  if (!bytes_.empty()) ::munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace tenure::io
