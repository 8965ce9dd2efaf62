#include "io/cache_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <tuple>
#include <vector>

#include <fmt/core.h>

namespace tenure::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cached_extension = ".index";
constexpr std::uint64_t most_cached_bytes = std::uint64_t{4} << 30;
constexpr std::size_t kept_at_any_size = 2;  // as many as one command reads
constexpr std::chrono::days longest_unused{7};

}  // namespace

CacheFolder::CacheFolder(fs::path path) : path_(std::move(path)) {
  for (const fs::path& folder : {path_.parent_path(), path_}) {
    if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail_with_errno("make " + folder.string());
  }
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) fail_with_errno("use " + path_.string());
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    throw InputError(fmt::format("other users have access to {}", path_.string()));
}

std::unique_ptr<Descriptor> CacheFolder::open(const std::string& name) const {
  const int number = ::open((path_ / name).concat(cached_extension).c_str(), O_RDONLY | O_CLOEXEC);
  if (number < 0) return nullptr;
  ::futimens(number, nullptr);
  return std::make_unique<Descriptor>(number, name);
}

std::unique_ptr<Descriptor> CacheFolder::draft() const {
  const std::string attempt = "make a file in " + path_.string();
  return std::make_unique<Descriptor>(
      ::open(path_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR), attempt);
}

void CacheFolder::write(const Descriptor& draft, std::uint64_t offset, std::string_view bytes) const {
  std::error_code unknown;  // and then the space reads as unlimited
  if (fs::space(path_, unknown).available < offset + (2 * bytes.size()))
    throw InputError(fmt::format("the disk of {} is too full", path_.string()));
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(draft.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) fail_with_errno("write in " + path_.string());
    bytes.remove_prefix(static_cast<std::size_t>(written));
    offset += static_cast<std::uint64_t>(written);
  }
}

void CacheFolder::publish(const Descriptor& draft, const std::string& name) const {
  const fs::path file = (path_ / name).concat(cached_extension);
  const std::string source = fmt::format("/proc/self/fd/{}", draft.number());
  ::unlink(file.c_str());  // a damaged one
  // Another process may have just published the same.
  if (::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, file.c_str(), AT_SYMLINK_FOLLOW) != 0 && errno != EEXIST)
    fail_with_errno("make " + file.string());
  remove_old_files();
}

// Errors are passed over, since another process may be doing the same.
void CacheFolder::remove_old_files() const {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, error)) {
    const std::uint64_t size = entry.file_size(error);
    if (!error && entry.path().extension() == cached_extension)
      files.emplace_back(entry.last_write_time(error), size, entry.path());
  }
  std::ranges::sort(files, std::greater());

  const auto expiry = fs::file_time_type::clock::now() - longest_unused;
  std::uint64_t total = 0;
  for (std::size_t rank = 0; rank < files.size(); ++rank) {
    const auto& [last_use, size, file] = files[rank];
    total += size;
    if (last_use < expiry || (rank >= kept_at_any_size && total > most_cached_bytes)) fs::remove(file, error);
  }
}

}  // namespace tenure::io
