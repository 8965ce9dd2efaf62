#include "os/whole_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "os/output.hpp"

namespace tenure::os {
namespace {

// FAT and many shared folders have no hard links, and NFS has no RENAME_NOREPLACE.
int rename_unless_taken(const char* from, const char* to) noexcept {
  return ::link(from, to) == 0 ? 0 : ::renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
}

}  // namespace

WholeFile::WholeFile(std::filesystem::path path, IfExists if_exists, const char* action)
    : path_(std::move(path)), if_exists_(if_exists), action_(action) {
  check_existing();
  temporary_ = path_.parent_path() / "tenure-partial-XXXXXX";
  descriptor_ = ::mkostemp(temporary_.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail(errno);
}

WholeFile::~WholeFile() {
  ::close(descriptor_);
  ::unlink(temporary_.c_str());
}

void WholeFile::fail(int error, const char* detail) const {
  throw std::filesystem::filesystem_error(std::string(action_) + detail, path_,
                                          {error, std::generic_category()});
}

void WholeFile::check_existing() {
  std::error_code error;
  const std::filesystem::file_status existing = status(path_, error);
  if (path_.empty() || !status_known(existing)) fail(error.value());
  if (!exists(existing)) return;
  if (is_directory(existing)) fail(EISDIR);
  if (if_exists_ == IfExists::fail) fail(EEXIST);
  if (!is_regular_file(existing)) fail(EINVAL, " over a device, pipe or socket");
  path_ = canonical(path_);  // a symbolic link stays one
}

void WholeFile::write(std::span<const std::byte> bytes) noexcept {
  if (error_ == 0 && write_all(descriptor_, bytes) != bytes.size()) error_ = errno;
}

void WholeFile::commit() {
  if (error_ != 0) fail(error_);
  const auto publish = if_exists_ == IfExists::replace ? ::rename : rename_unless_taken;
  if (::fsync(descriptor_) != 0 || publish(temporary_.c_str(), path_.c_str()) != 0) fail(errno);
}

}  // namespace tenure::os
