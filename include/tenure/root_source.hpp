#pragma once

#include <functional>
#include <memory>
#include <string>

#include <tenure/tracer.hpp>

namespace tenure {

// Roots that a runtime keeps in its own way: a value stack, a table of globals.
//
// For as long as this lives, each collection calls `trace`, which reports every slot with Tracer::strong or
// Tracer::weak. It runs under the rules of a trace hook, perhaps more than once in a pause, while the threads
// that use the slots are stopped in an allocation, a safepoint or a system call. The collector may write to
// the slots, so report the slots themselves and not copies. Stores to them need no barrier. When the Heap
// ends, those that hold pointers are set to zero.
class RootSource {
 public:
  RootSource(std::string name, std::function<void(Tracer&)> trace);
  ~RootSource();
  RootSource(const RootSource&) = delete;
  RootSource& operator=(const RootSource&) = delete;

  struct Registration;

 private:
  std::unique_ptr<Registration> registration_;
};

}  // namespace tenure
