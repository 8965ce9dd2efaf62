// Finding what keeps an object alive. docs/inspecting.md is the guide.
//
// Each answer stops all threads and walks the heap, so it takes about as long as a full collection on one
// core.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tenure/detail/pointer.hpp>

namespace tenure {

// The shortest strong path from a root, one step a line:
//
//   Screen is strongly reachable:
//     the global Root event_bus
//     -> EventBus.listeners[2]
//     -> Screen
//
// The caller's stack is named only if nothing else holds the object. If nothing holds it strongly, the first
// line says what does. It does not collect. Throws std::invalid_argument for a pointer that is neither null
// nor into a managed object.
[[nodiscard]] std::string why_alive(const void* object);

template <detail::ManagedPointer Pointer>
[[nodiscard]] std::string why_alive(const Pointer& object) {
  return why_alive(object.get());
}

struct Leak {
  std::string name;  // as given to watch()
  std::string path;  // as from why_alive()
};

// Reports objects that should have died. It lives outside the heap, and any thread may use it.
class LeakWatcher {
 public:
  // `on_leak` runs on the cleanup thread, and await_cleanup() waits for it. Without one, leaks go to stderr.
  explicit LeakWatcher(std::function<void(const Leak&)> on_leak = nullptr);
  // Waits for a running `on_leak`, and drops what is not yet reported.
  ~LeakWatcher();
  LeakWatcher(const LeakWatcher&) = delete;
  LeakWatcher& operator=(const LeakWatcher&) = delete;

  // The first full collection that finds `object` strongly reachable reports it, once. Watching keeps nothing
  // alive, and marks the object in heap dumps. As for a Root, it is a whole object or a base. Throws
  // std::invalid_argument if it is outside the heap.
  void watch(const void* object, std::string name);

  template <detail::ManagedPointer Pointer>
  void watch(const Pointer& object, std::string name) {
    watch(object.get(), std::move(name));
  }

  // Runs a full collection, and returns the watched objects that are still strongly reachable, reported
  // before or not, in the order of watching. They no longer go to `on_leak`.
  [[nodiscard]] std::vector<Leak> check();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Runs a full collection, and writes what is left in the HPROF format. The file is private to its owner, and
// takes the place of an existing one only once it is whole. Throws std::filesystem::filesystem_error.
void dump_heap(std::string_view file);

// For a std::filesystem::path, whose header would add a fifth to the time that this one takes to compile.
template <class Path>
  requires requires(const Path& file) { file.native(); }
void dump_heap(const Path& file) {
  dump_heap(file.native());
}

}  // namespace tenure
