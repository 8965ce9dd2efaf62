// The first step of every collection: finding the objects that stacks and Pins point at.
//
// Stacks are scanned conservatively, but what is alive is decided by Roots alone. So a stale word on a stack
// keeps no object from dying, unless -XX:+ConservativeStacks says so or its thread was running (see
// threads/world.hpp). All it does is keep the object in place, should objects move, and show that its
// constructor may still be running.
#pragma once

#include <span>

#include <tenure/stats.hpp>

#include "collect/link_tracer.hpp"
#include "heap/object_finder.hpp"
#include "heap/space.hpp"
#include "os/mapped_vector.hpp"
#include "threads/stack_scan.hpp"

namespace tenure::internal {

class Pins {
 public:
  Pins(Space& space, ObjectFinder& finder) : space_(space), finder_(finder) {}

  // For ending the heap, whatever the program's stacks still hold.
  void disown_program_stacks() { stacks_ = StackScan::Of::ending_program; }

  // Sets `pinned` in the headers. The world is stopped and the heap walkable. Unless the collection is full
  // or `moves`, it leaves out the parts of stacks that have not changed, and point only at old objects.
  void find(CollectionKind kind, bool moves);

  // Once a collection has swept: decides which parts the next one can leave out.
  void remember_stacks() const;

  // How many bytes of stack the last find() left out.
  [[nodiscard]] std::size_t skipped_bytes() const { return skipped_bytes_; }

  // Calls visit(object, place) for each sealed Root that it found.
  template <class Visit>
  void for_each_rooted(Visit visit) const {
    for (const Rooted& root : rooted_) visit(root.object, root.place);
  }

  // After World::confirm has found that threads stirred. Leaves in owned() only what they hold and `trace`
  // has not reached.
  void find_again(LinkTracer& trace);

  // Clears `pinned` again. Call it after tracing and before sweeping.
  void release();

  // Once each. They may be dead.
  [[nodiscard]] std::span<Object* const> pinned() const { return pinned_; }
  // Those that a stack's Root or a Pin owns, or that an unfinished object may. Some may repeat.
  [[nodiscard]] std::span<Object* const> owned() const { return owned_; }
  [[nodiscard]] std::span<Object* const> unfinished() const { return unfinished_; }

  // At the end of a pause. No trace has recorded where the Fields of unfinished objects point. And a
  // constructor goes on to set more without the barrier, as does a thread that was stopped just after it.
  void remember_stores_to_come() const;

  // The WeakRoots on stacks. Their objects are pinned, so they need clearing but never updating.
  [[nodiscard]] std::span<const StackWord> weak_roots() const { return weak_roots_; }

 private:
  // Where a thread may be about to store, having passed the barrier before this collection.
  struct Held {
    const Object* object;
    Span range;
  };

  struct Rooted {
    const Object* object;
    Address place;
  };

  [[nodiscard]] bool is_reached(const Object* object) const;
  void resolve_words();
  void resolve(StackWord word);
  void pin(Object* object, bool owns);
  void hold(const Object* object, Address address);
  void add_slots_of_built(const Object* object);
  void add_words_of(const Object* object);
  void add_word(Slot slot);

  Space& space_;
  ObjectFinder& finder_;
  StackScan::Of stacks_ = StackScan::Of::all;
  LinkTracer* trace_ = nullptr;  // in find_again()
  os::MappedVector<StackWord> words_;
  os::MappedVector<Object*> pinned_;
  os::MappedVector<Object*> owned_;
  os::MappedVector<Object*> unfinished_;
  os::MappedVector<Held> held_;
  os::MappedVector<Rooted> rooted_;
  os::MappedVector<Address> always_scanned_;  // places with a WeakRoot, or a pointer to an unfinished object
  std::size_t skipped_bytes_ = 0;
  os::MappedVector<StackWord> weak_roots_;
};

}  // namespace tenure::internal
