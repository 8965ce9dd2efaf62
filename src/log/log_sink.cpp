#include "log/log_sink.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "options/text.hpp"
#include "os/host_name.hpp"
#include "os/output.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

namespace fs = std::filesystem;

std::string local_timestamp() {
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &fields))};
}

std::string expand_placeholders(std::string path) {
  for (std::size_t at = 0; (at = path.find('%', at)) != std::string::npos; ++at) {
    if (path[at + 1] == 'p')
      path.replace(at, 2, std::to_string(getpid()));
    else if (path[at + 1] == 't')
      path.replace(at, 2, local_timestamp());
    else if (path.compare(at, 3, "%hn") == 0)
      path.replace(at, 3, os::host_name().data());
  }
  return path;
}

// Numbers are padded to one width, so that the names sort. Does not allocate: rotation runs when the heap,
// and perhaps the process, is short of memory.
std::array<char, PATH_MAX + 32> archive_name(const std::string& path, std::size_t number, std::size_t count) {
  const int width = std::snprintf(nullptr, 0, "%zu", count - 1);
  std::array<char, PATH_MAX + 32> name{};
  std::snprintf(name.data(), name.size(), "%s.%0*zu", path.c_str(), width, number);
  return name;
}

int open_for_appending(const std::string& path, int more_flags = 0) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | more_flags, 0666);
}

}  // namespace

LogSink::LogSink(const LogDestination& destination, LogRotation rotation) : rotation_(rotation) {
  switch (destination.kind) {
    case LogDestination::Kind::standard_output:
      descriptor_ = STDOUT_FILENO;
      break;
    case LogDestination::Kind::standard_error:
      descriptor_ = STDERR_FILENO;
      break;
    case LogDestination::Kind::file:
      path_ = fs::absolute(expand_placeholders(destination.path));
      open_file();
      break;
  }
}

LogSink::~LogSink() {
  if (!path_.empty()) close(descriptor_);
}

void LogSink::open_file() {
  // A pipe, a device or a link such as /dev/stderr is not ours to rename or truncate.
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(path_, missing);
  const bool is_ours = !fs::exists(status) || fs::is_regular_file(status);
  rotates_ = is_ours && rotation_.file_count > 0;
  if (rotates_) next_archive_ = least_recent_archive();

  if (rotates_ && fs::exists(status)) {
    start_new_file();
  } else {
    descriptor_ = open_for_appending(path_, is_ours ? O_TRUNC : 0);
  }
  if (descriptor_ < 0) {
    const std::string reason = std::generic_category().message(errno);
    throw std::invalid_argument("-Xlog: Error opening log file " + in_quotes(path_) + ": " + reason);
  }
}

// The first unused number, or else that of the oldest archive.
std::size_t LogSink::least_recent_archive() const {
  std::size_t oldest = 0;
  auto oldest_time = fs::file_time_type::max();
  for (std::size_t number = 0; number < rotation_.file_count; ++number) {
    std::error_code missing;
    const auto time = fs::last_write_time(archive_name(path_, number, rotation_.file_count).data(), missing);
    if (missing) return number;
    if (time < oldest_time) {
      oldest = number;
      oldest_time = time;
    }
  }
  return oldest;
}

// On failure the current file, if there is one, stays in use.
void LogSink::start_new_file() {
  bytes_in_file_ = 0;
  if (std::rename(path_.c_str(), archive_name(path_, next_archive_, rotation_.file_count).data()) == 0) {
    next_archive_ = (next_archive_ + 1) % rotation_.file_count;
  } else if (errno != ENOENT) {  // it was deleted, or the last rotation could not create it
    return;
  }
  const int fresh = open_for_appending(path_);
  if (fresh < 0) return;
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = fresh;
}

// False, with errno set, if only a part was written.
bool LogSink::write_whole(std::string_view text) {
  const std::size_t count = os::write_all(descriptor_, std::as_bytes(std::span(text)));
  bytes_in_file_ += count;
  if (count != 0) is_mid_line_ = text[count - 1] != '\n';
  return count == text.size();
}

void LogSink::write(std::string_view text) {
  // A line that was cut short must not swallow the next.
  const bool is_written = (!is_failing_ || !is_mid_line_ || write_whole("\n")) && write_whole(text);
  if (!std::exchange(is_failing_, !is_written) && !is_written) {
    os::warn("cannot write the GC log%s%s: %s. Its lines are dropped until that ends.",
             path_.empty() ? "" : " ", path_.c_str(), os::describe_error(errno));
  }
  if (is_written && rotates_ && rotation_.file_size > 0 && bytes_in_file_ >= rotation_.file_size)
    start_new_file();
}

}  // namespace tenure::internal
