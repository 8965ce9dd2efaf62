#pragma once

#include <csetjmp>
#include <csignal>

namespace tenure::os {

// Lets a pause follow pointers that another thread may be in the middle of freeing. While the guard exists, a
// bad access on its thread ends the attempt. A fault on any other thread waits until the guard is gone, and
// then meets the host's own handler. One may exist at a time.
class FaultGuard {
 public:
  FaultGuard();
  ~FaultGuard();
  FaultGuard(const FaultGuard&) = delete;
  FaultGuard& operator=(const FaultGuard&) = delete;

  // False if `read` faulted or gave up. It must hold nothing that needs releasing.
  template <class Read>
  bool attempt(Read read) {
    if (_setjmp(way_out_) != 0) return false;  // NOLINT(cert-err52-cpp)
    is_attempting_ = true;
    read();
    is_attempting_ = false;
    return true;
  }

  [[noreturn]] void give_up() {
    is_attempting_ = false;
    _longjmp(way_out_, 1);  // NOLINT(cert-err52-cpp)
  }

 private:
  static void on_fault(int signal, siginfo_t* info, void* context);

  std::jmp_buf way_out_{};
  volatile bool is_attempting_ = false;
  sigset_t usual_mask_{};
};

}  // namespace tenure::os
