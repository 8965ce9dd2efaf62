// Code that runs when an object has died. All of it runs on the cleanup thread, never inside a pause. If one
// piece takes more than a second, its type is named on stderr and the rest goes on in another thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <tenure/reference.hpp>
#include <tenure/root.hpp>

namespace tenure {

// Derive from it and define a public `void finalize()`. That is called once, after a collection has found
// the object dead, with everything that the object reaches still intact. It may store `this` somewhere and
// so bring the object back; the second death is silent. A destructor or a Cleaner costs less.
struct Finalizable {};

// How many objects of each type are waiting for their finalizer to start.
std::map<std::string, std::size_t> pending_finalizers();

// A phantom reference that runs an action. It stays alive until then, whether or not you keep it.
class Cleaner final : public Reference {
 public:
  // An action that holds a Root to its own object keeps that alive for ever. Throws std::invalid_argument
  // if either is null.
  template <class T>
  static Root<Cleaner> create(const Root<T>& object, std::function<void()> action) {
    return create_for(object.get(), std::move(action));
  }
  template <class T>
  static Root<Cleaner> create(const Field<T>& object, std::function<void()> action) {
    return create_for(object.get(), std::move(action));
  }
  template <class T>
  static Root<Cleaner> create(T* object, std::function<void()> action) {
    return create_for(object, std::move(action));
  }

  // Runs the action now, on this thread, unless it has been run. What it throws reaches the caller.
  void clean();

  class Key {  // use create()
    friend Cleaner;
    Key() = default;
  };
  Cleaner(Key key, const void* object, std::function<void()>&& action);
  ~Cleaner();
  Cleaner(const Cleaner&) = delete;
  Cleaner& operator=(const Cleaner&) = delete;

 private:
  static Root<Cleaner> create_for(const void* object, std::function<void()>&& action);

  void on_cleared() override { clean(); }

  std::function<void()> action_;  // keeps a capture that is a Root outside the heap
  detail::RootCell registration_;
  std::atomic<bool> has_run_{false};
};

// `source` is like "the finalizer of Socket".
using CleanupExceptionHandler = std::function<void(std::exception_ptr exception, std::string_view source)>;

// Receives what finalizers, cleaner actions, destructors and listeners throw, on the cleanup thread. The
// default, or an empty handler, prints it to stderr. Either way later cleanup goes on. Returns the old one.
CleanupExceptionHandler set_cleanup_exception_handler(CleanupExceptionHandler handler);

}  // namespace tenure
