#include "os/thread_probe.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "os/proc_file.hpp"

namespace tenure::os {
namespace {

ProcFile task_file(int thread_id, const char* name) {
  std::array<char, 48> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%d/%s", thread_id, name);
  return ProcFile(path.data());
}

// "number arguments... sp pc", or "-1 sp pc" outside a call, or "running".
Sighting parse_system_call(const char* text) {
  if (text[0] == 'r') return {Sighting::Activity::running, {}};
  if (text[0] == '-') return {Sighting::Activity::stalled, {}};
  char* rest = nullptr;
  SystemCall call{.number = std::strtol(text, &rest, 10)};
  for (std::uintptr_t& argument : call.arguments) argument = std::strtoul(rest, &rest, 16);
  call.stack_pointer = std::strtoul(rest, &rest, 16);
  call.program_counter = std::strtoul(rest, &rest, 16);
  return {Sighting::Activity::in_call, call};
}

// Valgrind and emulators make calls of their own, on stacks of their own, while the program is anywhere.
bool proc_shows_the_program() {
  const ProcFile file = task_file(::gettid(), "syscall");
  const std::uintptr_t stack_pointer = parse_system_call(file.text()).call.stack_pointer;
  constexpr std::uintptr_t own_frames = 64 << 10;
  return stack_pointer == 0 ||
         reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack_pointer < own_frames;
}

std::chrono::nanoseconds duration_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  ::syscall(SYS_clock_gettime, clock, &time);
  return duration_of(time);
}

}  // namespace

Sighting ThreadProbe::look() const {
  static const bool can_see = proc_shows_the_program();
  if (!can_see) return {};
  if (const ProcFile file = task_file(id_, "syscall"); file.text()[0] != '\0')
    return parse_system_call(file.text());
  switch (task_file(id_, "status").after("\nState:\t")[0]) {
    case '\0':
      return {};
    case 'R':
      return {Sighting::Activity::running, {}};
    case 'S':
      return {Sighting::Activity::in_call, {}};
    default:
      return {Sighting::Activity::stalled, {}};
  }
}

std::uint64_t ThreadProbe::blocked_signals() const {
  return std::strtoull(task_file(id_, "status").after("\nSigBlk:\t"), nullptr, 16);
}

std::chrono::nanoseconds ThreadProbe::cpu_time() const { return read_clock(cpu_clock()); }

long ThreadProbe::count_ticks(clockid_t clock) {
  timespec tick{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return read_clock(clock) / duration_of(tick);
}

std::size_t copy_readable(std::uintptr_t from, std::span<std::uintptr_t> to) {
  const iovec local{to.data(), to.size_bytes()};
  const iovec remote{reinterpret_cast<void*>(from), to.size_bytes()};
  const long bytes = ::syscall(SYS_process_vm_readv, ::gettid(), &local, 1UL, &remote, 1UL, 0UL);
  return bytes > 0 ? static_cast<std::size_t>(bytes) / sizeof from : 0;
}

}  // namespace tenure::os
