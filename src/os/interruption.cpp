#include "os/interruption.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <span>
#include <type_traits>
#include <utility>

#include "os/race_detector.hpp"

namespace tenure::os {
namespace {

// As of the last survey. Bit n - 1 stands for signal n.
constinit std::atomic<std::uint64_t> handled_signals{0};
constinit std::atomic<bool> some_handler_does_not_block{false};

// A handler runs with its signal blocked, unless it has asked not to.
bool may_be_in_handler(std::uint64_t blocked_signals) {
  return (blocked_signals & handled_signals.load()) != 0 || some_handler_does_not_block.load();
}

// The unwinder takes no lock since glibc 2.35.
bool is_in_two_handlers() {
  struct Search {
    int frames_left = 128;
    int interrupted_frames = 0;
  } search;
  const auto look = [](_Unwind_Context* frame, void* state) {
    Search& so_far = *static_cast<Search*>(state);
    int was_interrupted = 0;
    _Unwind_GetIPInfo(frame, &was_interrupted);
    so_far.interrupted_frames += was_interrupted;
    return so_far.interrupted_frames < 2 && --so_far.frames_left > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(look, &search);
  return search.interrupted_frames >= 2;
}

// As the kernel returns it: an error is negative.
long perform(const SystemCall& call) {
  const auto& [first, second, third, fourth, fifth, sixth] = call.arguments;
  const long result = ::syscall(call.number, first, second, third, fourth, fifth, sixth);
  return result == -1 ? -errno : result;
}

// For these the kernel remembers the call and its deadline, until the handler returns. If it does not know
// the unknown one either, that fails again.
bool can_be_resumed(const SystemCall& call) {
  return call.number == SystemCall::unknown || call.number == poll_call || call.number == SYS_futex ||
         call.number == SYS_nanosleep ||
         (call.number == SYS_clock_nanosleep && (call.arguments[1] & TIMER_ABSTIME) == 0);
}

bool awaits_all_of_a_stream(std::uintptr_t socket, std::uintptr_t flags) {
  int type = 0;
  socklen_t size = sizeof type;
  return (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
         ::getsockopt(static_cast<int>(socket), SOL_SOCKET, SO_TYPE, &type, &size) == 0 &&
         type == SOCK_STREAM;
}

// As /dev/zero and /dev/urandom, the devices that only a signal keeps from filling a buffer.
bool is_endless(std::uintptr_t file) {
  constexpr unsigned memory_devices = 1;
  struct stat status{};
  return ::fstat(static_cast<int>(file), &status) == 0 && S_ISCHR(status.st_mode) &&
         major(status.st_rdev) == memory_devices;
}

// Moves what comes after the first `done` bytes, by a call for each piece. Returns the new total.
long transfer_rest(long number, std::uintptr_t file, std::span<const iovec> pieces, std::uintptr_t flags,
                   long done) {
  auto skipped = static_cast<std::size_t>(done);
  for (const iovec& piece : pieces) {
    const std::size_t offset = std::min(skipped, piece.iov_len);
    skipped -= offset;
    const std::size_t rest = piece.iov_len - offset;
    if (rest == 0) continue;
    const long moved =
        perform({number, {file, reinterpret_cast<std::uintptr_t>(piece.iov_base) + offset, rest, flags}});
    done += std::max(moved, 0L);
    if (std::cmp_less(moved, rest)) break;
  }
  return done;
}

long finish_transfer(const SystemCall& call, long done) {
  const auto& [file, data, third, fourth, fifth, sixth] = call.arguments;
  const auto filled = static_cast<std::uintptr_t>(done);
  const iovec whole{reinterpret_cast<void*>(data), third};
  const auto message = [&] {
    const auto* const header = reinterpret_cast<const msghdr*>(call.arguments[1]);
    return std::span<const iovec>(header->msg_iov, header->msg_iovlen);
  };
  switch (call.number) {
    case SYS_write:
    case SYS_sendto:
      return transfer_rest(call.number, file, {&whole, 1}, fourth, done);
    case SYS_writev:
      return transfer_rest(SYS_write, file, {reinterpret_cast<const iovec*>(data), third}, 0, done);
    case SYS_sendmsg:
      return transfer_rest(SYS_sendto, file, message(), third, done);
    case SYS_read:
      return is_endless(file) ? transfer_rest(SYS_read, file, {&whole, 1}, 0, done) : done;
    case SYS_getrandom:
      return done + std::max(perform({SYS_getrandom, {file + filled, data - filled, third}}), 0L);
    case SYS_recvfrom:
      if (!awaits_all_of_a_stream(file, fourth)) return done;
      return transfer_rest(SYS_recvfrom, file, {&whole, 1}, fourth, done);
    case SYS_recvmsg:
      if (!awaits_all_of_a_stream(file, third)) return done;
      return transfer_rest(SYS_recvfrom, file, message(), third, done);
    default:
      return done;
  }
}

}  // namespace

// The kernel has put them above this frame: on the alternate stack, or else below the interrupted code's.
StackBounds Interruption::registers() const {
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const auto base = reinterpret_cast<std::uintptr_t>(context_.uc_stack.ss_sp);
  const StackBounds alternate{base, base + context_.uc_stack.ss_size};
  return {frame, alternate.contains(frame) ? alternate.high : std::max(frame, stack_top())};
}

std::uintptr_t Interruption::stack_top() const {
  return call_in(context_.uc_mcontext).stack_pointer - red_zone;
}

SystemCall Interruption::returned_call() const {
  const SystemCall found = call_in(context_.uc_mcontext);
  const bool was_aimed_at =
      aimed_at_ != nullptr && found.program_counter == aimed_at_->program_counter &&
      found.stack_pointer == aimed_at_->stack_pointer &&
      std::equal(found.arguments.begin() + 1, found.arguments.end(), aimed_at_->arguments.begin() + 1);
  return was_aimed_at ? *aimed_at_ : found;
}

bool Interruption::is_at_system_call() const {
  if (returned_call().number == SystemCall::unknown && !os::is_at_system_call(context_.uc_mcontext))
    return false;
  std::uint64_t blocked = 0;
  std::memcpy(&blocked, &context_.uc_sigmask, sizeof blocked);
  return !may_be_in_handler(blocked) || !is_in_two_handlers();
}

void Interruption::finish_call() {
  if (!may_have_cut_call()) return;
  const SystemCall call = returned_call();
  aimed_at_ = nullptr;
  auto& place = result_in(context_.uc_mcontext);
  auto result = static_cast<long>(place);
  // A descriptor is gone even if its close() was interrupted.
  if (call.number == SYS_close ||
      (call.number == SystemCall::unknown && !os::is_at_system_call(context_.uc_mcontext)))
    return;

  sigset_t usual_mask = context_.uc_sigmask;
  ::sigaddset(&usual_mask, signal_);
  sigset_t own_mask;
  ::pthread_sigmask(SIG_SETMASK, &usual_mask, &own_mask);
  if (result == -EINTR) {
    result = perform(can_be_resumed(call) ? SystemCall{SYS_restart_syscall} : call);
  } else if (result > 0) {
    result = finish_transfer(call, result);
  }
  ::pthread_sigmask(SIG_SETMASK, &own_mask, nullptr);
  place = static_cast<std::remove_reference_t<decltype(place)>>(result);
}

// The flags outlast a one-shot handler's entry. Crash reporters often ask for SA_NODEFER, and must not cast
// suspicion on every thread.
void survey_handlers() {
  std::uint64_t handled = 0;
  bool does_not_block = false;
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    undeferred_sigaction(signal, nullptr, &action);
    const bool is_one_shot = (static_cast<unsigned>(action.sa_flags) & SA_RESETHAND) != 0;
    if (is_one_shot || (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN))
      handled |= std::uint64_t{1} << (signal - 1);
    does_not_block |= (action.sa_flags & SA_NODEFER) != 0 && std::ranges::count(fault_signals, signal) == 0;
  }
  handled_signals.store(handled);
  some_handler_does_not_block.store(does_not_block);
}

// The frame of a handler that has returned may survive in a buffer that was never written. The mask that it
// saved tells it from a live one.
TENURE_UNINSTRUMENTED bool may_have_live_signal_frame(StackBounds frames, const ThreadProbe& thread) {
  bool is_first = true;
  std::uint64_t blocked = 0;
  for (std::uintptr_t word = frames.low; word < frames.high; word += sizeof word) {
    if (*reinterpret_cast<const volatile std::uint64_t*>(word) != signal_frame_mark) continue;
    const std::uintptr_t saved_mask = word - signal_frame_mark_offset + offsetof(ucontext_t, uc_sigmask);
    if (!frames.contains(saved_mask)) continue;
    if (is_first) {
      is_first = false;
      survey_handlers();
      blocked = thread.blocked_signals();
    }
    if (may_be_in_handler(blocked & ~*reinterpret_cast<const volatile std::uint64_t*>(saved_mask)))
      return true;
  }
  return false;
}

}  // namespace tenure::os
