// The first step of every collection: finding the objects that stacks and Pins point at.
//
// Stacks are scanned conservatively, but what is alive is decided by Roots alone. So a stale word on a stack
// never keeps an object from dying, unless -XX:+ConservativeStacks says so. All it does is keep the object in
// place, should objects move, and show that its constructor may still be running.
#pragma once

#include <span>

#include <tenure/stats.hpp>

#include "heap/space.hpp"
#include "os/mapped_vector.hpp"
#include "threads/stack.hpp"

namespace tenure::internal {

class Pins {
 public:
  Pins(Space& space, bool conservative) : space_(space), conservative_(conservative) {}

  // Any running thread may call it.
  void let_stack_words_own() {
    if (!stack_words_own()) store_relaxed(conservative_, true);
  }
  [[nodiscard]] bool stack_words_own() const { return load_relaxed(conservative_); }

  // For ending the heap, whatever the program's stacks still hold.
  void disown_program_stacks() { is_ending_ = true; }

  // Sets `pinned` in the headers. The world is stopped and the heap walkable.
  void find(CollectionKind kind);

  // Clears it again. Call it after tracing and before sweeping.
  void release();

  // Once each. They may be dead.
  [[nodiscard]] std::span<Object* const> pinned() const { return pinned_; }
  // Those that a stack's Root or a Pin owns, or that an unfinished object may. Some may repeat.
  [[nodiscard]] std::span<Object* const> owned() const { return owned_; }
  [[nodiscard]] std::span<Object* const> unfinished() const { return unfinished_; }

  // The WeakRoots on stacks. Their objects are pinned, so they need clearing but never updating.
  struct WeakRoot {
    Slot holder;
    Object* object;
  };
  [[nodiscard]] std::span<const WeakRoot> weak_roots() const { return weak_roots_; }

 private:
  void find_explicit_pins(CollectionKind kind);
  void resolve_words();
  void add_words_of(const Object* object);
  Object* find_object(Address address, Address& walk_start) const;
  void pin(Object* object, bool owns);

  Space& space_;
  bool conservative_;
  bool is_ending_ = false;
  os::MappedVector<StackWord> words_;
  os::MappedVector<Object*> pinned_;
  os::MappedVector<Object*> owned_;
  os::MappedVector<Object*> unfinished_;
  os::MappedVector<WeakRoot> weak_roots_;
};

}  // namespace tenure::internal
