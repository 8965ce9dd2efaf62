#include "os/limits.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>

#include "os/proc_file.hpp"
#include "os/scheduling.hpp"

namespace tenure::os {
namespace {

// Empty if the file cannot be read, as is normal: a group has files only for its enabled controllers.
std::string read_small_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t length = 0; (length = read(file, buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), static_cast<std::size_t>(length));
  close(file);
  return text;
}

// Removes and returns what precedes the first `separator`, and drops that too.
std::string_view take_until(char separator, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// "max" in version 2, "-1" in version 1 and a missing file all mean that there is no limit.
std::size_t parse_limit(std::string_view text) {
  std::size_t limit = unlimited;
  std::from_chars(text.data(), text.data() + text.size(), limit);
  return limit;
}

std::size_t whole_cpus(std::size_t quota, std::size_t period) {
  return quota == unlimited || period == 0 ? unlimited : (quota + period - 1) / period;
}

struct Group {
  bool is_version_2;
  std::string_view path;
};

// Each line of /proc/self/cgroup is "id:controller,controller:path". Version 2 lists no controllers, and has
// those that no version 1 hierarchy took.
std::optional<Group> find_group(std::string_view memberships, std::string_view controller) {
  std::optional<Group> unified;
  while (!memberships.empty()) {
    std::string_view line = take_until('\n', memberships);
    take_until(':', line);
    std::string_view controllers = take_until(':', line);
    // A group outside the cgroup namespace has no directory here.
    if (line == "/" || line == "/.." || line.starts_with("/../")) line = {};
    if (controllers.empty()) unified = Group{.is_version_2 = true, .path = line};
    while (!controllers.empty()) {
      if (take_until(',', controllers) == controller) return Group{.is_version_2 = false, .path = line};
    }
  }
  return unified;
}

std::size_t memory_limit_in(const std::string& directory, bool is_version_2) {
  return parse_limit(read_small_file(directory + (is_version_2 ? "/memory.max" : "/memory.limit_in_bytes")));
}

std::size_t cpu_limit_in(const std::string& directory, bool is_version_2) {
  if (is_version_2) {
    const std::string text = read_small_file(directory + "/cpu.max");
    std::string_view period = text;
    const std::string_view quota = take_until(' ', period);
    return whole_cpus(parse_limit(quota), parse_limit(period));
  }
  const std::size_t quota = parse_limit(read_small_file(directory + "/cpu.cfs_quota_us"));
  if (quota == unlimited) return unlimited;
  return whole_cpus(quota, parse_limit(read_small_file(directory + "/cpu.cfs_period_us")));
}

// A container may have only its own subtree mounted, while the path still starts at the host's root.
std::string_view path_below_mount(const std::string& mount, std::string_view path) {
  while (!path.empty() && access((mount + std::string(path)).c_str(), F_OK) != 0) {
    path.remove_prefix(std::min(path.find('/', 1), path.size()));
  }
  return path;
}

// Uses the mount points that systemd and the container runtimes agree on: reading /proc/self/mountinfo can
// take longer than all the rest of a heap's start-up.
std::string mount_of(const Group& group, const std::string& root, const char* controller) {
  return root + "/sys/fs/cgroup/" + (group.is_version_2 ? "" : controller);
}

std::size_t tightest_limit(const Group& group, const std::string& mount,
                           std::size_t (*limit_in)(const std::string&, bool)) {
  std::size_t limit = limit_in(mount, group.is_version_2);
  std::string_view path = path_below_mount(mount, group.path);
  for (; path.starts_with('/'); path = path.substr(0, path.rfind('/'))) {
    limit = std::min(limit, limit_in(mount + std::string(path), group.is_version_2));
  }
  return limit;
}

// Version 1 also tells the limit of ancestors above the mount, such as a pod's or an ECS task's.
std::size_t hidden_memory_limit(const Group& group, const std::string& mount) {
  // Only the true root has a release agent. It has no ancestors, and its statistics are slow to gather.
  if (group.is_version_2 || access((mount + "/release_agent").c_str(), F_OK) == 0) return unlimited;
  constexpr std::string_view key = "\nhierarchical_memory_limit ";
  const std::string statistics = read_small_file(mount + "/memory.stat");
  const std::size_t found = statistics.find(key);
  return found == std::string::npos ? unlimited
                                    : parse_limit(std::string_view(statistics).substr(found + key.size()));
}

std::size_t physical_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::size_t soft_limit(int resource) {
  static_assert(RLIM_INFINITY == unlimited);
  rlimit limit{.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// Unlike the other limits, it counts static tables and threads' stacks whether or not they are touched.
std::size_t memory_under_data_limit() {
  constexpr std::size_t untouched = std::size_t{32} << 20;
  const std::size_t limit = soft_limit(RLIMIT_DATA);
  return std::max(limit - std::min(limit, untouched), limit / 4);
}

}  // namespace

std::size_t room_under_data_limit() {
  constexpr std::size_t data_pages = 5;
  const std::size_t limit = soft_limit(RLIMIT_DATA);
  if (limit == unlimited) return unlimited;
  const std::size_t used =
      ProcFile("/proc/thread-self/statm").number(data_pages) * static_cast<std::size_t>(getpagesize());
  return limit - std::min(limit, used);
}

Limits cgroup_limits(CgroupQuery query, const std::string& root) {
  Limits limits;
  if (!query.memory && !query.cpus) return limits;
  const std::string memberships = read_small_file(root + "/proc/self/cgroup");
  if (const std::optional<Group> group = find_group(memberships, "memory"); group && query.memory) {
    const std::string mount = mount_of(*group, root, "memory");
    limits.memory =
        std::min(tightest_limit(*group, mount, memory_limit_in), hidden_memory_limit(*group, mount));
  }
  if (const std::optional<Group> group = find_group(memberships, "cpu"); group && query.cpus)
    limits.cpus = tightest_limit(*group, mount_of(*group, root, "cpu"), cpu_limit_in);
  return limits;
}

Limits process_limits(CgroupQuery query) {
  const Limits group = cgroup_limits(query);
  return {.memory = std::min({physical_memory(), memory_under_data_limit(), group.memory}),
          .address_space = soft_limit(RLIMIT_AS),
          .cpus = std::min(Scheduling::of_process().cpu_count(), group.cpus)};
}

}  // namespace tenure::os
