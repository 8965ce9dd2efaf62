#include "os/main_thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace tenure::os::main_thread {
namespace {

constinit std::atomic<bool> is_running{false};
void (*exit_callback)() = nullptr;
constinit pthread_key_t main_key{};

void note_exit(void* /*value*/) {
  is_running.store(false);
  exit_callback();
}

void mark_if_main() {
  is_running.store(::gettid() == ::getpid() && ::pthread_setspecific(main_key, &main_key) == 0);
}

}  // namespace

void watch(void (*on_exit)()) noexcept {
  exit_callback = on_exit;
  if (::pthread_key_create(&main_key, note_exit) != 0) return;
  ::pthread_atfork(nullptr, nullptr, mark_if_main);
  mark_if_main();
}

bool is_known_to_run() { return is_running.load(); }

}  // namespace tenure::os::main_thread
