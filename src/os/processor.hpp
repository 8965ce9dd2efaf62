// All the code that differs between processors. cmake/platform.cmake refuses any others.
#pragma once

#include <sys/syscall.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "os/sanitizers.hpp"

namespace tenure::os {

struct SystemCall {
  static constexpr long unknown = -1;

  long number = unknown;
  std::array<std::uintptr_t, 6> arguments{};
  std::uintptr_t stack_pointer = 0;
  std::uintptr_t program_counter = 0;  // after the instruction
};

// The page before a program counter may not be mapped, whatever the size of pages.
TENURE_UNINSTRUMENTED inline bool has_code_before(std::uintptr_t program_counter, std::size_t bytes) {
  return program_counter % 4096 >= bytes;
}

// For each processor:
//
//   red_zone           what a function may use below its stack pointer
//   signal_frame_mark  a word that the kernel writes in every signal frame, at this offset of the ucontext_t
//   fence              orders earlier accesses before later ones; ThreadSanitizer refuses the standard's
//   read_counter       a clock in no known unit, at half the cost of the system's; each reading is later
//   returns_at_once    whether a function is only its return, after any mark for indirect calls
//   call_in            the call that has just returned, if one has, as far as the registers still tell
//   result_in          where its result is
//   is_at_system_call  just after one, or on one that the kernel will restart

#if defined(__x86_64__)

inline constexpr std::size_t red_zone = 128;
inline constexpr std::size_t system_call_size = 2;
inline constexpr std::uint64_t signal_frame_mark = 0x002b000000000033;  // the segment registers
inline constexpr std::size_t signal_frame_mark_offset = offsetof(ucontext_t, uc_mcontext.gregs[REG_CSGSFS]);
inline constexpr long poll_call = SYS_poll;

inline void relax_in_spin() { __builtin_ia32_pause(); }
inline void fence() { asm volatile("mfence" : : : "memory"); }
inline std::uint64_t read_counter() { return __builtin_ia32_rdtsc(); }

TENURE_UNINSTRUMENTED inline bool returns_at_once(const void* function) {
  const auto* code = static_cast<const std::uint8_t*>(function);
  if (code[0] == 0xf3 && code[1] == 0x0f && code[2] == 0x1e && code[3] == 0xfa) code += 4;  // endbr64
  return code[0] == 0xc3;
}

TENURE_UNINSTRUMENTED inline std::uintptr_t program_counter_of(const mcontext_t& context) {
  return static_cast<std::uintptr_t>(context.gregs[REG_RIP]);
}

inline greg_t& result_in(mcontext_t& context) { return context.gregs[REG_RAX]; }

// `syscall` saves its return address in rcx, which tells it from the same two bytes in another instruction.
TENURE_UNINSTRUMENTED inline bool is_at_system_call(const mcontext_t& context) {
  const greg_t distance = context.gregs[REG_RCX] - context.gregs[REG_RIP];
  const auto end = static_cast<std::uintptr_t>(context.gregs[REG_RCX]);
  const auto* const code = reinterpret_cast<const std::uint8_t*>(end);
  return (distance == 2 || (distance == 0 && has_code_before(end, 2))) && code[-2] == 0x0f &&
         code[-1] == 0x05;
}

// The result has replaced the number, but libc as a rule loads that in the instruction before.
inline SystemCall call_in(const mcontext_t& context) {
  const auto value = [&](int name) { return static_cast<std::uintptr_t>(context.gregs[name]); };
  SystemCall call{.arguments = {value(REG_RDI), value(REG_RSI), value(REG_RDX), value(REG_R10), value(REG_R8),
                                value(REG_R9)},
                  .stack_pointer = value(REG_RSP),
                  .program_counter = value(REG_RIP)};
  if (value(REG_RCX) != call.program_counter || !has_code_before(call.program_counter, 7) ||
      !is_at_system_call(context))
    return call;
  const auto* const code = reinterpret_cast<const std::uint8_t*>(call.program_counter);
  std::uint32_t operand = 0;
  std::memcpy(&operand, code - 6, sizeof operand);
  if (code[-7] == 0xb8 && operand < 1024) call.number = operand;  // mov $number, %eax
  if (code[-4] == 0x31 && code[-3] == 0xc0) call.number = 0;      // xor %eax, %eax
  return call;
}

#elif defined(__aarch64__)

inline constexpr std::size_t red_zone = 0;
inline constexpr std::size_t system_call_size = 4;
inline constexpr std::uint64_t signal_frame_mark = 0x0000021046508001;  // heads the vector registers
inline constexpr std::size_t signal_frame_mark_offset = offsetof(ucontext_t, uc_mcontext.__reserved);
inline constexpr long poll_call = SystemCall::unknown;

inline void relax_in_spin() { asm volatile("yield"); }
inline void fence() { asm volatile("dmb ish" : : : "memory"); }

// It may tick only every 40 ns, so the low bits count the readings in between.
inline std::uint64_t read_counter() {
  static __thread std::uint64_t last __attribute__((tls_model("initial-exec")));
  std::uint64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return last = std::max(count << 4, last + 1);
}

TENURE_UNINSTRUMENTED inline bool returns_at_once(const void* function) {
  constexpr std::uint32_t bti_c = 0xd503245f;
  constexpr std::uint32_t ret = 0xd65f03c0;
  const auto* const code = static_cast<const std::uint32_t*>(function);
  return code[code[0] == bti_c ? 1 : 0] == ret;
}

TENURE_UNINSTRUMENTED inline std::uintptr_t program_counter_of(const mcontext_t& context) {
  return context.pc;
}

inline auto& result_in(mcontext_t& context) { return context.regs[0]; }

TENURE_UNINSTRUMENTED inline bool is_at_system_call(const mcontext_t& context) {
  constexpr std::uint32_t svc = 0xd4000001;
  const auto* const code = reinterpret_cast<const std::uint32_t*>(context.pc);
  return code[0] == svc || (has_code_before(context.pc, sizeof svc) && code[-1] == svc);
}

// The result has replaced the first argument, so the call stays unknown.
inline SystemCall call_in(const mcontext_t& context) {
  const auto& values = context.regs;
  return {.arguments = {0, values[1], values[2], values[3], values[4], values[5]},
          .stack_pointer = context.sp,
          .program_counter = context.pc};
}

#else
#error "Tenure needs 64-bit Linux on x86-64 or AArch64."
#endif

}  // namespace tenure::os
