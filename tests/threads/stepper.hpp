// Stops the calling thread before a chosen instruction, with the trap flag of x86 and a SIGTRAP handler.
//
// A survey steps through an operation and lists its instructions. Stepping to each of them afresh would take
// quadratic time, at microseconds a step. So a later run goes at full speed to a breakpoint on its
// instruction.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "support/process.hpp"
#include "threads/mutator.hpp"

// The bounds of the program's own code, from the linker.
extern "C" char __executable_start[];
extern "C" char etext[];

namespace tenure::test {

struct Stop {
  std::uintptr_t address = 0;
  std::size_t earlier_visits = 0;
  std::uintptr_t offset = 0;  // of the instruction in the program's file, for addr2line
};

class Stepper {
 public:
  using Action = std::function<void()>;

  // A sanitizer defers signals, and runs code of its own between any two instructions.
  static bool is_available() { return is_x86 && !under_a_sanitizer && !under_emulation(); }

  // False if the system does not let code be written.
  static bool install() {
    struct sigaction action{};
    action.sa_sigaction = on_trap;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGTRAP, &action, nullptr);
    return ::mprotect(__executable_start, code_end() - code_start(), PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
  }

  // Runs `operation`, and returns the places at which a collection can find it.
  static std::vector<Stop> survey(const Action& operation) {
    std::vector<Instruction> path(max_path_length);
    Stepper stepper;
    stepper.path_ = path.data();
    stepper.run(operation);
    EXPECT_LT(stepper.path_length_, max_path_length);
    return stops_on(std::span(path).first(stepper.path_length_));
  }

  // Runs `operation`, and calls `at_stop` from the handler. False if it took a path that has no such stop.
  static bool run_to(const Stop& stop, const Action& operation, const Action& at_stop) {
    Stepper stepper;
    stepper.target_ = reinterpret_cast<volatile unsigned char*>(stop.address);
    stepper.visits_to_pass_ = stop.earlier_visits;
    stepper.at_stop_ = &at_stop;
    stepper.run(operation);
    return stepper.has_stopped_;
  }

 private:
  struct Instruction {
    std::uintptr_t address;
    bool is_stop;
  };

  static constexpr std::size_t max_path_length = 200'000;
  static constexpr unsigned char breakpoint = 0xcc;
  static constexpr long long trap_flag = 0x100;

  static std::uintptr_t code_start() { return reinterpret_cast<std::uintptr_t>(__executable_start); }
  static std::uintptr_t code_end() { return reinterpret_cast<std::uintptr_t>(etext); }

  // A collection waits for a thread in a RuntimeCall, and one in the C library may hold a lock of malloc's.
  static bool is_stop(std::uintptr_t address) {
    return address >= code_start() && address < code_end() &&
           !internal::Mutator::current_if_attached()->is_running_in_runtime();
  }

  static std::vector<Stop> stops_on(std::span<const Instruction> path) {
    std::vector<Stop> stops;
    std::unordered_map<std::uintptr_t, std::size_t> visits;
    for (const auto& [address, may_stop] : path) {
      const std::size_t earlier_visits = visits[address]++;
      if (may_stop) stops.push_back({address, earlier_visits, address - code_start()});
    }
    return stops;
  }

  // Returns whether to go on stepping.
  bool record(std::uintptr_t address) {
    if (is_over_) return false;
    path_[path_length_++] = {address, is_stop(address)};
    return path_length_ < max_path_length;
  }

  void arrive(std::uintptr_t address) {
    if (!is_stop(address)) return;
    const int error = errno;
    (*at_stop_)();
    errno = error;
    has_stopped_ = true;
  }

#ifdef __x86_64__
  static constexpr bool is_x86 = true;

  // Not inlined, so that the survey and the later runs share one copy of its code.
  [[gnu::noinline]] void run(const Action& operation) {
    current = this;
    asm volatile("int3" : : : "memory");
    operation();
    is_over_ = true;
    if (is_planted_) *target_ = replaced_;
    current = nullptr;
  }

  // While the breakpoint is planted this calls nothing, since any shared function may be where it is.
  static void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
    greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    Stepper* const self = current;
    if (self == nullptr) {
      --registers[REG_RIP];  // another thread met the breakpoint, and tries again until that has gone
      return;
    }
    bool steps = false;
    if (self->path_ != nullptr) {
      steps = self->record(static_cast<std::uintptr_t>(registers[REG_RIP]));
    } else if (self->is_planted_) {
      *self->target_ = self->replaced_;
      self->is_planted_ = false;
      const auto address = static_cast<std::uintptr_t>(--registers[REG_RIP]);
      steps = self->visits_to_pass_-- > 0;  // over the instruction, to plant the breakpoint again
      if (!steps) self->arrive(address);
    } else {
      self->replaced_ = *self->target_;
      self->is_planted_ = true;
      *self->target_ = breakpoint;
    }
    registers[REG_EFL] = steps ? registers[REG_EFL] | trap_flag : registers[REG_EFL] & ~trap_flag;
  }
#else
  static constexpr bool is_x86 = false;

  void run(const Action& operation) { operation(); }
  static void on_trap(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {}
#endif

  static inline thread_local Stepper* volatile current = nullptr;

  Instruction* path_ = nullptr;
  std::size_t path_length_ = 0;

  volatile unsigned char* target_ = nullptr;
  [[maybe_unused]] std::size_t visits_to_pass_ = 0;
  const Action* at_stop_ = nullptr;
  [[maybe_unused]] volatile unsigned char replaced_ = 0;
  [[maybe_unused]] volatile bool is_planted_ = false;
  volatile bool is_over_ = false;
  volatile bool has_stopped_ = false;
};

}  // namespace tenure::test
