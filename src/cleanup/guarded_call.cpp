#include "cleanup/guarded_call.hpp"

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <tenure/cleanup.hpp>

#include "os/immortal.hpp"
#include "os/report.hpp"

namespace tenure {
namespace internal {
namespace {

constinit std::mutex handler_mutex;
constinit os::Immortal<std::shared_ptr<const CleanupExceptionHandler>> current_handler;

void print(const std::exception_ptr& exception, const char* source) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    os::warn("exception from %s: %s", source, error.what());
  } catch (...) {
    os::warn("exception from %s", source);
  }
}

}  // namespace

std::mutex& cleanup_exception_mutex() { return handler_mutex; }

void report_cleanup_exception(CodeOwner owner, const std::exception_ptr& exception) noexcept {
  try {
    std::unique_lock lock(handler_mutex);
    const std::shared_ptr<const CleanupExceptionHandler> handler = current_handler.value;
    lock.unlock();
    const std::string source =
        std::string("the ") + owner.noun + (owner.type.empty() ? "" : " of ") + std::string(owner.type);
    handler && *handler ? (*handler)(exception, source) : print(exception, source.c_str());
  } catch (...) {
    print(std::current_exception(), "the cleanup exception handler");
  }
}

}  // namespace internal

CleanupExceptionHandler set_cleanup_exception_handler(CleanupExceptionHandler handler) {
  auto replacement = std::make_shared<const CleanupExceptionHandler>(std::move(handler));
  {
    const std::lock_guard lock(internal::handler_mutex);
    internal::current_handler.value.swap(replacement);
  }
  return replacement ? *replacement : nullptr;
}

}  // namespace tenure
