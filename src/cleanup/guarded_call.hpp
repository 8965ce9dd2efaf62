#pragma once

#include <exception>
#include <mutex>
#include <string_view>

namespace tenure::internal {

// Whose code a cleanup thread is running: "finalizer" and "Socket". The type may be empty.
struct CodeOwner {
  const char* noun;
  std::string_view type;
};

// Guards the handler that the next function calls. For fork.
std::mutex& cleanup_exception_mutex();

void report_cleanup_exception(CodeOwner owner, const std::exception_ptr& exception) noexcept;

// Runs the program's code on a cleanup thread, where an exception has no caller to go to.
template <class Call>
void call_guarded(CodeOwner owner, Call call) noexcept {
  try {
    call();
  } catch (...) {
    report_cleanup_exception(owner, std::current_exception());
  }
}

}  // namespace tenure::internal
